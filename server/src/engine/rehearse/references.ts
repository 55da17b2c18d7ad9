/** `lib.sh` in `. "$HERE/lib.sh"`, or `tools/sync.py` in a command. What precedes it may be a variable. */
const SCRIPT_PATH = /(?<![\w.$-])[\w.-]{1,100}(?:\/[\w.-]{1,100}){0,10}\.(?:(?:ba|z)?sh|py|[cm]?[jt]s)\b/g;
const RELATIVE_MODULE = /['"](\.\.?\/[\w./-]{1,200})['"]/g;
const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+([\w., ]{1,200})/gm;

/**
 * The relative paths of the scripts that this one may run or import. It errs towards too many: a wrong one at worst
 * makes a result stale, and a missing one leaves it green.
 */
export function scriptsMentionedIn(text: string): string[] {
  const modules = [...text.matchAll(RELATIVE_MODULE)].flatMap(([, name]) =>
    ['', '.js', '.ts', '/index.js'].map((ending) => `${name}${ending}`),
  );
  const imports = [...text.matchAll(PYTHON_IMPORT)].flatMap(([, dots = '', from = '', names = '']) => {
    const up = '../'.repeat(Math.max(dots.length - 1, 0));
    return [from, ...names.split(/[ ,]+/).map((name) => (from ? `${from}.${name}` : name))]
      .filter((name) => name !== '')
      .flatMap((name) => ['.py', '/__init__.py'].map((ending) => `${up}${name.replaceAll('.', '/')}${ending}`));
  });
  return [...new Set([...(text.match(SCRIPT_PATH) ?? []), ...modules, ...imports])];
}
