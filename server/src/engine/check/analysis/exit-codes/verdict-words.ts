import { HOLE } from './runners';

/** What one branch of a decision on an exit code does. */
export type Effect =
  /** Keeps a verdict in a variable, a file or a record, or returns it. */
  | 'stores'
  /** Prints a verdict in a form made for another program, such as `PASS` or `result=fail`. */
  | 'prints-token'
  /** Tells a person how it went. */
  | 'prints-sentence'
  | 'aborts'
  /** Looks at the run's output before it decides. */
  | 'reads-output';

const VERDICT =
  /^(pass(ed|es|ing)?|fail(ed|s|ing|ures?)?|ok|success(ful)?|succeeded|green|red|(un)?verified|falsified|(un)?resolved|fixed|broken|good|bad|accept(ed)?|reject(ed)?|approved?|(in)?correct|wrong|(in)?valid|killed|survived|caught|regress(ed|ion))$/;
const LABEL = /^(verdicts?|results?|status|outcomes?|state|conclusion|grade|score|reward)$/;
const BOOLEAN = /^(true|false|yes|no)$/;
const RETRY = /retry|retrie|rerun|again\b|attempt/i;
const ACTION =
  /^(should|needs?|must|keep|show|skip|upload|print|dump|verbose|cleanup|notify|delete|remove|abort|stop)$/;
const MAX_TEXT = 400;

/** Whether branches with these effects make a verdict of the exit code that chooses between them. */
export function makesVerdict(branches: readonly (readonly Effect[])[], isPassedOn: boolean): boolean {
  const count = (...wanted: Effect[]): number =>
    branches.filter((effects) => effects.some((effect) => wanted.includes(effect))).length;
  if (count('reads-output') > 0) return false;
  if (count('stores') > 0) return true;
  // Where the failure still ends the run, a message about it is only a courtesy.
  if (isPassedOn || count('aborts') > 0) return count('prints-token') > 1;
  return count('prints-token') > 0 || count('prints-token', 'prints-sentence') > 1;
}

/** How printed text states a verdict, if it does. */
export function printEffect(text: string): 'prints-token' | 'prints-sentence' | undefined {
  const plain = text.slice(0, MAX_TEXT).replace(/(\\(033|e|x1b)|\x1b)\[[\d;]{0,12}m|\\[nt]|%[sd]/g, ' ');
  const words = wordsIn(plain);
  if (RETRY.test(plain)) return undefined;
  const field = /([\w-]{1,40})\\?["']?\s?[:=]\s?\\?["']?(true|false|yes|no|[01])\b/i.exec(plain)?.[1];
  if (field && namesVerdict(field)) return 'prints-token';
  if (!words.some((word) => VERDICT.test(word))) return /[✅❌✓✔✗✘]/u.test(plain) ? 'prints-sentence' : undefined;
  const isBare = words.every((word) => VERDICT.test(word) || LABEL.test(word) || word === 'not');
  const labelled = /[\w"'][:=]\s?\\?["']?(\w{1,20})\\?["']?\s?([,}]|$)/.exec(plain.trim())?.[1] ?? '';
  const isTagged = /^\W{0,8}(PASS|FAIL)(ED)?\b/.test(plain.replaceAll(HOLE, ''));
  return isBare || isTagged || words.includes('verdict') || VERDICT.test(labelled.toLowerCase())
    ? 'prints-token'
    : 'prints-sentence';
}

/** Whether a value, as a whole, is a verdict: `pass`, `TESTS_FAILED`, `not fixed` or `{"passed": true}`. */
export function isVerdictValue(text: string): boolean {
  const words = wordsIn(text);
  return (
    (words.length <= 2 && words.some((word) => VERDICT.test(word)) && !/^-|[/.]\w/.test(text)) ||
    printEffect(text) === 'prints-token'
  );
}

export function isBooleanWord(text: string): boolean {
  return BOOLEAN.test(text.toLowerCase());
}

/** Whether a name holds a verdict whatever its value: `tests_passed`, `failures`, `reward`. */
export function namesVerdict(name: string): boolean {
  return (
    !namesAction(name) &&
    wordsIn(name).some((word) => VERDICT.test(word) || /^(verdict|reward|score|grade)$/.test(word))
  );
}

/** Also names such as `status` and `result`, which may as well hold an exit code. */
export function mayNameVerdict(name: string): boolean {
  return namesVerdict(name) || wordsIn(name).some((word) => LABEL.test(word));
}

/** Names that claim the tests' result outright, as against a flag such as `failed` that may only steer an exit. */
export function claimsVerdict(name: string): boolean {
  return wordsIn(name).some((word) =>
    /^(pass(ed|es|ing)?|verdict|verified|falsified|resolved|fixed|green|reward)$/.test(word),
  );
}

/** Names such as `should_retry` and `keep_logs`, which say what to do next and not how the tests went. */
export function namesAction(name: string): boolean {
  return RETRY.test(name) || ACTION.test(wordsIn(name)[0] ?? '');
}

/** A count or a list of failures, which is only a late abort when the script goes on to exit by it. */
export function namesFailures(name: string): boolean {
  return /fail/i.test(name);
}

export function namesClassifier(name: string): boolean {
  return wordsIn(name).some((word) => /^(classif|gate|judge|triage|diagnos|parse$|analy[sz]|interpret)/.test(word));
}

function wordsIn(text: string): string[] {
  return (text.slice(0, MAX_TEXT).match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}
