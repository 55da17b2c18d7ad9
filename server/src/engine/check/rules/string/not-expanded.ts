import { words } from '../../syntax/shell/words';
import type { Span } from '../../../text/span';
import { isAmbient } from '../context/environment';
import { problemAt } from '../context/escape';
import { formatOf, type Format } from '../context/format';
import { quote } from '../context/wording';
import type { Problem, Rule } from '../rule';
import type { Quotation } from './quotation';

export const notExpanded: Rule<Quotation> = {
  id: 'string/not-expanded',
  severity: 'warning',
  summary: "One of the script's variables stands between single quotes, where nothing fills it in.",
  happens: 'Between single quotes `$name` is plain text.',
  why: 'The file, request or message gets the name of the variable instead of its value, with no error.',
  remedy: "Use double quotes, or close the single quotes round it: `'a'\"$name\"'b'`.",
  limits:
    'Only names that the script or step sets are reported, in the replacement of `sed`, a message, a request or a path. In a script, `echo` and `sed` are trusted if the name is expanded elsewhere, unless they write data such as JSON.',
  examples: [
    {
      fileName: 'tag.sh',
      bad: "version=2.1\ngit tag -a latest -m 'Release $version'\n",
      good: 'version=2.1\ngit tag -a latest -m "Release $version"\n',
    },
  ],
  check(quotation) {
    const { string, body, script } = quotation;
    if (string.isDoubleQuoted || !string.argument || !body.includes('$')) return [];
    return Array.from(body.matchAll(REFERENCE)).flatMap(({ 0: written, 1: braced, 2: bare, index }): Problem[] => {
      const name = braced ?? bare ?? '';
      const span = { start: string.body.start + index, end: string.body.start + index + written.length };
      const fate = fateOf(quotation, span, name);
      if (!fate || !script.sets(name) || isAmbient(name, script.source.dialect)) return [];
      if (fate === 'unknown' && !wasMeantToBeRead(quotation, name)) return [];
      const message = `${quote(written)} is between single quotes, so ${quotation.receiver.program} gets the name and not its value.`;
      const edits = [{ ...span, text: `'"${written}"'` }];
      return [problemAt(quotation, span, message, { title: 'Let the shell fill it in', safety: 'unsafe', edits })];
    });
  },
};

/** Programs that are known to take their arguments as they are. Any other may hand them to a shell. */
const TAKE_PATHS = words('cd mkdir cp mv rm touch ln cat ls chmod chown');
const REFERENCE = /(?<![\\$])\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;
const WITHOUT_VARIABLES: readonly Format[] = ['json', 'python', 'c', 'html'];
const STEP_RESULT = /GITHUB_(?:OUTPUT|ENV|STEP_SUMMARY)/;
/** A sed script up to some place in the replacement of an `s` command. It captures the pattern. */
const IN_REPLACEMENT = /(?:^|[;{\s/\d$])s([^\w\s\\])((?:\\.|(?!\1)[^\\])*)\1(?:\\.|(?!\1)[^\\])*$/;

/** `final` where the text ends up as it is, `unknown` where something may expand it later, or else nothing. */
function fateOf(quotation: Quotation, span: Span, name: string): 'final' | 'unknown' | undefined {
  const { receiver, string, body } = quotation;
  const { program, file } = receiver;
  const { before, after } = quotation.around(span);
  if (receiver.kind !== 'reader' || before.split('`').length % 2 === 0) return undefined;
  if (quotation.isForVersionControl || TAKE_PATHS.has(program)) return 'final';
  // JSON keys, OData options and GraphQL variables start with a dollar of their own.
  if (/^(?:curl|wget)$/.test(program))
    return /^"?\s*[:=]/.test(after) || body.includes(`$${name}:`) ? undefined : 'final';
  if (program === 'sed') {
    const pattern = IN_REPLACEMENT.exec(before)?.[2];
    if (pattern === undefined || /\\\$|\$[\w{]|\[\$\]/.test(pattern)) return undefined;
    const target = formatOf('', { kind: 'reader', file: string.argument?.command.words.at(-1) });
    return WITHOUT_VARIABLES.includes(target) ? 'final' : 'unknown';
  }
  if (!/^(?:echo|printf)$/.test(program)) return undefined;
  if (file !== undefined && (STEP_RESULT.test(file) || WITHOUT_VARIABLES.includes(quotation.format))) return 'final';
  const isShown = file === undefined && string.setting.downstream === undefined && !string.setting.inSubstitution;
  // A line of shell that is printed may be for the reader to run.
  return isShown && !/[="]/.test(body) ? 'unknown' : undefined;
}

/** A value that nothing else reads was set for this place. A command that is typed once has no later use for the name. */
function wasMeantToBeRead({ script }: Quotation, name: string): boolean {
  const { source, code } = script;
  if (script.importsNames || /\benvsubst\b/.test(code)) return false;
  if (source.typedByAgent) return true;
  const isInBody = script.heredocs.some(({ body }) => source.text.slice(body.start, body.end).includes(name));
  return !script.uses(name) && !isInBody && !new RegExp(`\\bexport\\b.*\\b${name}\\b`).test(code);
}
