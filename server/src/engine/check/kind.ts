import type { Dialect } from './syntax/shell/source';

export type DocumentKind =
  { readonly language: 'shell'; readonly dialect: Dialect } | { readonly language: 'python' | HostLanguage };

/** The languages that can hold shell. */
export type HostLanguage = 'yaml' | 'dockerfile' | 'markdown' | 'just';

/** How much of a file's start can say what it is. A licence may stand above the line that does. */
export const HEAD_LENGTH = 4096;

const shell = (dialect: Dialect): DocumentKind => ({ language: 'shell', dialect });
const PYTHON: DocumentKind = { language: 'python' };
const YAML: DocumentKind = { language: 'yaml' };
const DOCKERFILE: DocumentKind = { language: 'dockerfile' };
const MARKDOWN: DocumentKind = { language: 'markdown' };
const JUST: DocumentKind = { language: 'just' };

const BY_EXTENSION = new Map(
  Object.entries({
    sh: shell('bash'),
    bash: shell('bash'),
    bats: shell('bats'),
    dash: shell('dash'),
    ksh: shell('ksh'),
    zsh: shell('zsh'),
    bashrc: shell('bash'),
    bash_profile: shell('bash'),
    envrc: shell('bash'),
    zshrc: shell('zsh'),
    zshenv: shell('zsh'),
    zprofile: shell('zsh'),
    py: PYTHON,
    pyw: PYTHON,
    yml: YAML,
    yaml: YAML,
    dockerfile: DOCKERFILE,
    containerfile: DOCKERFILE,
    md: MARKDOWN,
    markdown: MARKDOWN,
    mdx: MARKDOWN,
    mdc: MARKDOWN,
    just: JUST,
    justfile: JUST,
  }),
);

const BY_LANGUAGE_ID = new Map(
  Object.entries({
    shellscript: shell('bash'),
    sh: shell('bash'),
    bash: shell('bash'),
    bats: shell('bats'),
    zsh: shell('zsh'),
    python: PYTHON,
    yaml: YAML,
    'yaml.gitlab': YAML,
    'github-actions-workflow': YAML,
    dockercompose: YAML,
    dockerfile: DOCKERFILE,
    markdown: MARKDOWN,
    just: JUST,
  }),
);

const BY_INTERPRETER = new Map(
  Object.entries({
    sh: shell('sh'),
    ash: shell('dash'),
    dash: shell('dash'),
    bash: shell('bash'),
    bats: shell('bats'),
    ksh: shell('ksh'),
    mksh: shell('ksh'),
    zsh: shell('zsh'),
    python: PYTHON,
    pypy: PYTHON,
    uv: PYTHON,
  }),
);

const NEVER_SCRIPTS = new Set(
  `a bin bz2 c cc class cpp cs css csv dll dockerignore exe fish gif go gz h hpp html ico jar java jpeg jpg js json jsx
   lock log map md mjs mp3 mp4 o orig patch pdf php png po ps1 pyc rb rej rs rst so sql svg tar tgz tmp toml ts tsx ttf txt
   wasm webp woff woff2 xml xz zip`.split(/\s+/),
);

/** Husky hands these to `sh`, so they have no shebang. */
const HUSKY_HOOK = /(?:^|[\\/])\.husky[\\/][a-z-]+$/;

/** `for name (words)` and `} always {`, which no other shell parses. */
const ZSH_ONLY = /^[ \t]{0,40}(?:for \w+ \([^(]|\} always \{)/m;

/** The shebang decides first, as it does for the kernel; then the name; then what the editor says. */
export function kindOf(fileName: string, text: string, languageId?: string): DocumentKind | undefined {
  const named = kindByName(fileName) ?? BY_LANGUAGE_ID.get(languageId ?? '');
  if (named && named.language !== 'shell' && named.language !== 'python') return named;
  const interpreter = shebangInterpreter(text);
  if (interpreter === undefined) {
    const isZsh = named?.language === 'shell' && fileName.endsWith('.sh') && ZSH_ONLY.test(text);
    return isZsh ? shell('zsh') : (named ?? kindOfDirective(text));
  }
  if (isOtherLanguage(interpreter)) return undefined;
  return kindOfInterpreter(interpreter) ?? named ?? kindOfPlaceholder(interpreter);
}

export function kindByName(fileName: string): DocumentKind | undefined {
  const name = baseName(fileName).replace(/\.in$/, '');
  if (name === 'justfile') return JUST;
  if (HUSKY_HOOK.test(fileName.slice(-80))) return shell('sh');
  const extension = extensionOf(name);
  const isDockerfile = /^(docker|container)file($|[._-])/.test(name) && !NEVER_SCRIPTS.has(extension);
  return BY_EXTENSION.get(extension) ?? (isDockerfile ? DOCKERFILE : undefined);
}

export function isTemplateName(fileName: string): boolean {
  return /\.(?:tpl|tftpl|tmpl|template|j2|jinja2?|erb|mustache)$/i.test(fileName.slice(-16));
}

/** Whether a file whose name says nothing is worth opening to look for a shebang. */
export function mayHaveShebang(fileName: string): boolean {
  return !NEVER_SCRIPTS.has(extensionOf(baseName(fileName)));
}

/** For a program's name or path, such as `/bin/bash` or `python3.12`. */
export function kindOfInterpreter(program: string): DocumentKind | undefined {
  return BY_INTERPRETER.get(baseName(program).replace(/[\d.]{1,8}$/, ''));
}

function shebangInterpreter(text: string): string | undefined {
  const words = /^\uFEFF?#![ \t]{0,64}([^\r\n]{1,256})/.exec(text)?.[1]?.split(/[ \t]+/) ?? [];
  return words.find((word) => !/(^|\/)(env|busybox)$|^-|=/.test(word));
}

/** A file that is only sourced has no shebang, but often tells ShellCheck or an editor what it is. */
function kindOfDirective(text: string): DocumentKind | undefined {
  const comments = /^\uFEFF?(?:[ \t]*(?:#.*)?\r?\n)*/.exec(text.slice(0, HEAD_LENGTH))?.[0] ?? '';
  const named = /# *shellcheck .*\bshell=(\w+)/.exec(comments)?.[1];
  if (named !== undefined) return kindOfInterpreter(named) ?? shell('sh');
  return /# *shellcheck +\w+=|-\*- *(?:mode: *)?(?:shell-script|sh)\b|\bvim?:.*\b(?:ft|filetype)=(?:ba)?sh\b/.test(
    comments,
  )
    ? shell('bash')
    : undefined;
}

/** A template that the build fills in, as in `#!@BASH_SHELL@`. */
function kindOfPlaceholder(program: string): DocumentKind | undefined {
  if (!/^[@$]/.test(program)) return undefined;
  if (/SHELL|BASH|\bSH\b/i.test(program)) return shell('bash');
  return /PYTHON/i.test(program) ? PYTHON : undefined;
}

function isOtherLanguage(program: string): boolean {
  return /^(perl|ruby|node|deno|bun|php|fish|t?csh|pwsh|g?awk|tclsh|expect|lua)[\d.]*$/.test(baseName(program));
}

function baseName(file: string): string {
  return file.slice(Math.max(file.lastIndexOf('/'), file.lastIndexOf('\\')) + 1).toLowerCase();
}

function extensionOf(name: string): string {
  const dot = name.lastIndexOf('.');
  return dot < 0 ? '' : name.slice(dot + 1);
}
