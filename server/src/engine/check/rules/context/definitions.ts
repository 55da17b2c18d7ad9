import type { Format } from './format';

/** `copied` is `NAME=$NAME`, which hands the script's value on. `computed` is known only when the body runs. */
export type Definition = 'fixed' | 'computed' | 'copied';

const ASSIGNMENT =
  /(?:^Environment="?|^[ \t]{0,40}|[;&|({] ?|\b(?:export|local|readonly|then|do|else|if|while|ENV|ARG|declare -\w{1,4}) )([A-Za-z_]\w{0,80})\+?=(?=([^\n;]{0,200}))/gm;
const SHELL_BINDING =
  /\b(?:for|select|getopts \S{1,40}) (\w{1,80})|\bfor ?\(\( ?(\w{1,80})|\b(?:read|mapfile) ([^\n;<|&]{1,200})/g;
const WITH_ASSIGNMENTS: readonly Format[] = ['shell', 'env', 'dockerfile', 'systemd', 'crontab', 'make', 'yaml'];

const SIGIL_BINDING = /\$(\w{1,80}) {0,20}(?:[.+-]?=[^=~]|->)|\b(?:my|our|local|as|set|foreach) \(?\$(\w{1,80})/g;
const EXAMPLE_LOOP = /\bfor (\w{1,80}) in [^\n;]{1,100}; do\b/g;
const OWN_BINDINGS: Partial<Record<Format, RegExp>> = {
  text: EXAMPLE_LOOP,
  markdown: EXAMPLE_LOOP,
  php: SIGIL_BINDING,
  perl: SIGIL_BINDING,
  powershell: SIGIL_BINDING,
  // The variables of a GraphQL query.
  program: /[(,]\s{0,20}\$(\w{1,80}): ?\[?[A-Z]/g,
  nginx: /\b(?:set|map \S{1,80}) \$(\w{1,80})/g,
  javascript: /\b(?:const|let|var) (\w{1,80})/g,
  make: /^(\w{1,80}) {0,20}[:?+]?=(?! ?\$\{?\1\b)/gm,
  dockerfile: /^(?:ARG|ENV) (\w{1,80})(?:$| (?!"?\$\{?\1\b))/gm,
  tcl: /\b(?:set|foreach) (\w{1,80}) (?!"?\$\{?\1\b)/g,
  cmake: /\bset ?\((\w{1,80}) (?!"?\$\{?\1\b)/gi,
};

/** The names that a body sets in its own language. */
export function definitionsIn(body: string, format: Format): Map<string, Definition> {
  const definitions = new Map<string, Definition>();
  const own = OWN_BINDINGS[format];
  for (const [, first, second] of own ? body.matchAll(own) : []) definitions.set(first ?? second ?? '', 'fixed');
  if (!WITH_ASSIGNMENTS.includes(format) && format !== 'config') return definitions;

  for (const [, name = '', value = ''] of body.matchAll(ASSIGNMENT)) {
    // The lower-case keys of a settings file are not variables.
    if (definitions.has(name) || (format === 'config' && /[a-z]/.test(name))) continue;
    const references = Array.from(value.matchAll(/(?<!\\)\$\{?(\w+)/g), (match) => match[1]);
    definitions.set(name, references.includes(name) ? 'copied' : /\$\(|`|\\\$/.test(value) ? 'computed' : 'fixed');
  }
  if (format === 'config') return definitions;
  for (const [, loop, counter, operands = ''] of body.replace(/^[ \t]*#.*/gm, '').matchAll(SHELL_BINDING)) {
    const read = operands.replace(/"[^"]*"|'[^']*'/g, '').split(' ');
    for (const name of [loop ?? counter ?? '', ...read]) if (/^\w+$/.test(name)) definitions.set(name, 'computed');
  }
  return definitions;
}
