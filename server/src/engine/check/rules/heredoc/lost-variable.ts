import { distance } from 'fastest-levenshtein';
import { isParameter } from '../../syntax/shell/heredocs/facts';
import type { Expansion, Variable } from '../../syntax/shell/heredocs/heredoc';
import type { Problem, Rule } from '../rule';
import { namesInArithmetic } from '../context/commands';
import { hasDefault, isAmbient, isUpperCase } from '../context/environment';
import { escapeFix, problemAt, setByScript } from '../context/escape';
import { hasEscapedTwin, NUMBER_FORMAT, readersMeaning } from '../context/foreign-parameters';
import { belongsToReader, isNginxVariable, standsInExample } from '../context/foreign-variables';
import { WITH_OWN_BRACES } from '../context/format';
import { isLeftOver } from '../context/left-over';
import type { Script } from '../context/script';
import { wordingOf } from '../context/sentences';
import type { Site } from '../context/site';
import { outcome, quote } from '../context/wording';
import { judgeExpansions } from './each';

export const lostVariable: Rule<Script> = {
  id: 'heredoc/lost-variable',
  severity: 'warning',
  summary: 'A `$name` that is meant for the reader is expanded, and vanishes.',
  happens:
    'The shell replaces `$name`, `$1` and `$@` with its own values, usually empty, and `$$` with its process id.',
  why: 'nginx, awk, PHP, make and generated scripts have variables of their own. The file is written with no error, and fails later.',
  remedy:
    "Write `\\$name`, or `<<'EOF'` if nothing in the body should expand. If the value comes from the environment, say so with `${name:?}`.",
  limits:
    "Names that the script sets, uses elsewhere or gives a default are trusted. An upper-case name, or one that a sourced file may set, is reported only when the body shows that it is the reader's.",
  examples: [
    {
      fileName: 'site.sh',
      bad: 'cat > site.conf <<EOF\nproxy_set_header Host $host;\nEOF\n',
      good: 'cat > site.conf <<EOF\nproxy_set_header Host \\$host;\nEOF\n',
    },
  ],
  check: (script) => judgeExpansions(script, judge),
};

/** Among more names than this, a likeness to one of them shows nothing. */
const MOST_COMPARED = 200;

function judge(site: Site, expansion: Expansion): Problem | undefined {
  if (expansion.kind === 'command' || site.receiver.kind === 'nobody' || site.receiver.kind === 'shell')
    return undefined;
  if (expansion.kind === 'arithmetic') return judgeArithmetic(site, expansion);
  if (expansion.kind !== 'variable') return undefined;
  return /^[A-Za-z_]/.test(expansion.name) ? judgeName(site, expansion) : judgeSpecial(site, expansion);
}

function judgeName(site: Site, variable: Variable): Problem | undefined {
  const { name } = variable;
  const { script } = site;
  const { dialect, host, variables } = script.source;
  if (hasDefault(variable.operator) || isAmbient(name, dialect)) return undefined;
  const isNginxs = isNginxVariable(site, variable);
  if (variables.has(name) || (!isNginxs && script.spellsAssignment(name))) return undefined;
  const around = site.around(variable);
  if (hasEscapedTwin(name, around)) return undefined;
  if (isNginxs && isLeftOver(site, variable)) {
    const message = `${quote(site.textOf(variable))} has whatever another part of the script left in it, so ${outcome(site, variable, '<that value>')}.`;
    return problemAt(site, variable, message, escapeFix(site, variable));
  }
  if (script.spellsAssignment(name)) return undefined;
  const isCertain =
    NUMBER_FORMAT.test(site.textOf(variable)) || belongsToReader(site, variable) || standsInExample(site, variable);
  // A base image often sets such names for its language.
  const isUnsetInImage = host === 'dockerfile-copy' && !/_(?:VERSION|HOME)$/.test(name);
  if (
    !isCertain &&
    !isUnsetInImage &&
    (isUpperCase(name) || mayBeSetElsewhere(site, name) || isPlaceholder(site, variable))
  )
    return undefined;
  const written = quote(site.textOf(variable));
  if (script.knows(name)) return undefined;
  const message = `${written} is empty here, so ${outcome(site, variable)}.`;
  return problemAt(site, variable, message, escapeFix(site, variable));
}

/** Whether a name that is merely unset looks like one that the script's caller fills in. */
function isPlaceholder(site: Site, variable: Variable): boolean {
  const { script, format, receiver } = site;
  if (WITH_OWN_BRACES.includes(format)) return false;
  // An agent's shell may be zsh, or keep a value from an earlier call for a program that has no dollars of its own.
  if (script.source.typedByAgent)
    return (
      /^(?:pipe)?status$/.test(variable.name) ||
      (receiver.kind === 'interpreter' && !site.textOf(variable).startsWith('${') && /^(?:python|sql)$/.test(format))
    );
  const { bindings } = script.facts;
  const names = bindings.size > MOST_COMPARED ? [] : [...bindings.keys()];
  if (site.textOf(variable).startsWith('${'))
    return !names.some((name) => distance(name, variable.name) <= (name.length > 3 ? 2 : 0));
  const onlyPrints = bindings.size === 0 && script.facts.functions.size === 0 && receiver.file === undefined;
  return (
    onlyPrints &&
    format === 'text' &&
    receiver.program === 'cat' &&
    wordingOf(site.around(variable)) !== 'clear' &&
    site.heredoc.escapes.length === 0
  );
}

function mayBeSetElsewhere(site: Site, name: string): boolean {
  const { script } = site;
  const { host, text } = script.source;
  const isInLibrary =
    host === 'script' &&
    !script.source.typedByAgent &&
    !text.startsWith('#!') &&
    site.heredoc.setting.functionName !== undefined;
  if (script.importsNames || isInLibrary) return true;
  return (site.definitionOf(name) === 'copied' && site.format === 'env') || script.expectedNames.length > 0;
}

function judgeSpecial(site: Site, variable: Variable): Problem | undefined {
  const { name } = variable;
  const written = quote(site.textOf(variable));
  const meaning = readersMeaning(site, variable);
  if (meaning === undefined && !isNeverPassed(site, variable)) return undefined;
  const [value, shown] = name === '$' ? ["this shell's process id", '4242'] : (STAND_INS[name] ?? ['empty', '']);
  const subject = meaning === undefined ? written : `${written} reads as ${meaning}, but it`;
  const here =
    isParameter(name) && meaning !== undefined ? "this script's argument, empty if there is none" : `${value} here`;
  const message = `${subject} is ${here}, so ${outcome(site, variable, shown)}.`;
  return problemAt(site, variable, message, escapeFix(site, variable));
}

const STAND_INS: Readonly<Record<string, readonly [string, string]>> = {
  '0': ["this script's name", './script'],
  '?': ['the last exit status', '0'],
  '#': ['the number of arguments', '0'],
};

function isNeverPassed(site: Site, variable: Variable): boolean {
  const { name, operator } = variable;
  if (!isParameter(name) || hasDefault(operator) || hasEscapedTwin(name, site.around(variable))) return false;
  const { script, heredoc } = site;
  if (script.source.host === 'dockerfile-copy') return true;
  if (heredoc.setting.functionName === undefined) return script.getsNoArguments;
  const { used, mostPassed } = script.argumentsOf(heredoc.setting.functionName);
  // A function such as `usage` often takes a message that no caller gives yet.
  const { before, after } = site.around(variable);
  return mostPassed === 0 && used.size === 0 && (before + after).trim() !== '';
}

function judgeArithmetic(site: Site, expansion: Expansion): Problem | undefined {
  const { script } = site;
  const text = site.textOf(expansion);
  const lost = namesInArithmetic(text).find(
    (name) => !isAmbient(name, script.source.dialect) && site.defines(name) && !script.knows(name),
  );
  if (lost === undefined) return undefined;
  const message = `${quote(text)} is worked out here, where ${quote(lost)} counts as 0, so ${outcome(site, expansion, '<a fixed number>')}.`;
  return problemAt(site, expansion, message, escapeFix(site, expansion, setByScript(site)));
}
