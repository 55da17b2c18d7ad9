import { insertion, type TextEdit } from '../../../text/edits';
import { forEachMatch } from '../../../text/matches';
import type { Fix, Problem, Rule } from '../rule';
import { isAmbient } from '../context/environment';
import { problemAt } from '../context/escape';
import { isPythonPattern } from '../context/foreign-variables';
import type { Script } from '../context/script';
import { sitesIn, type Site } from '../context/site';
import { quote, readerOf } from '../context/wording';
import { judgeHeredocs } from './each';

export const notExpanded: Rule<Script> = {
  id: 'heredoc/not-expanded',
  severity: 'warning',
  summary: 'A quoted heredoc keeps, as text, a variable that the script sets only for it.',
  happens:
    'With a quoted delimiter nothing expands. The reader gets `$name` itself, and another shell finds the name unset.',
  why: 'The script sets the variable and uses it nowhere else, so its value was meant to go here.',
  remedy: 'Unquote the delimiter and escape what should stay text, or pass the value as an argument.',
  limits:
    'Nothing is reported when the variable is used elsewhere, exported to the reader or set by the body, or when the script uses `envsubst` or `eval`.',
  examples: [
    {
      fileName: 'announce.sh',
      bad: "version=2.1\ncat <<'EOF'\nVersion $version is out.\nEOF\n",
      good: 'version=2.1\ncat <<EOF\nVersion $version is out.\nEOF\n',
    },
  ],
  check(script) {
    const unused = new UnusedNames(script);
    return judgeHeredocs(script, (site) =>
      site.heredoc.delimiter.quoted && site.isDelimited ? judge(site, unused) : undefined,
    );
  },
};

const REFERENCE = /(?<![\\$])\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?:\}|(?=[:%#/[])))/g;
const FILLS_TEMPLATES = /\b(?:envsubst|eval)\b|\bset -\w*a|\ballexport\b|\$\{!/;
const BINDING_COMMAND = /\b(?:read|for|select|printf -v|mapfile) .*/g;
const MENTION = /(?:\$\{?#?|-e |--env[ =]|SendEnv[ =]|declare -p )(\w+)/g;
const MOST_EDITS = 50;

function judge(site: Site, unused: UnusedNames): Problem[] {
  if (!site.body.includes('$')) return [];
  const references = [...site.body.matchAll(REFERENCE)].filter(({ 1: bare, 2: braced, index }) => {
    const name = bare ?? braced ?? '';
    if (!unused.has(name) || site.receiver.kind === 'nobody' || site.format === 'diff') return false;
    const start = site.heredoc.body.start + index;
    return (
      !(site.format === 'python' && isPythonPattern(site.around({ start, end: start }))) && !isProvided(site, name)
    );
  });
  if (references.length === 0) return [];
  const fix = unquoteFix(site, new Set(references.map(({ index }) => index)));
  return references.map(({ 0: written, 1: bare, 2: braced, index }) => {
    const start = site.heredoc.body.start + index;
    const effect = site.receiver.kind === 'shell' ? `finds ${quote(written)} unset` : `gets ${quote(written)} as text`;
    const message = `The delimiter is quoted, so ${readerOf(site)} ${effect}. The script sets ${quote(bare ?? braced ?? '')} and uses it nowhere else.`;
    return problemAt(site, { start, end: start + written.length }, message, fix);
  });
}

function isProvided(site: Site, name: string): boolean {
  const { receiver, script } = site;
  if (site.definitionOf(name) !== undefined && site.definitionOf(name) !== 'copied') return true;
  if (isSetOnlyLater(site, name) || site.body.includes(`\${${name}:-`)) return true;
  // A function from another file sees the script's variables, whatever it does with the text.
  if (receiver.kind === 'reader' && /_|^$/.test(receiver.program) && !script.hasFunction(receiver.program)) return true;
  const leavesEnvironment =
    receiver.kind === 'shell' && (receiver.elsewhere === 'host' || receiver.elsewhere === 'container');
  return script.factsAbout(name).exported.has(name) && !leavesEnvironment;
}

/** A value that is set below the heredoc is for whatever runs the text later. */
function isSetOnlyLater({ script, heredoc }: Site, name: string): boolean {
  const near = script.bindingsOf(name).filter(({ functionName }) => functionName === heredoc.setting.functionName);
  return near.length > 0 && near.every(({ offset }) => offset > heredoc.opener.start);
}

/** The names that a script gives a value and then never mentions, outside its quoted bodies. */
class UnusedNames {
  private mentioned?: ReadonlySet<string | undefined>;
  private boundWords?: ReadonlySet<string>;
  private fillsTemplates?: boolean;

  constructor(private readonly script: Script) {}

  has(name: string): boolean {
    const { script } = this;
    if (!script.spellsAssignment(name) && !this.mayBeBound(name)) return false;
    if (isAmbient(name, script.source.dialect) || this.mentions().has(name)) return false;
    if ((this.fillsTemplates ??= FILLS_TEMPLATES.test(script.code))) return false;

    const kinds = script.bindingsOf(name).map(({ kind }) => kind);
    return !kinds.includes('prefix') && kinds.some((kind) => kind !== 'declared') && !script.uses(name);
  }

  private mayBeBound(name: string): boolean {
    this.boundWords ??= new Set(this.script.code.match(BINDING_COMMAND)?.join(' ').match(/\w+/g));
    return this.boundWords.has(name);
  }

  /** Strings count too: `sed 's/$name/.../'` fills the body in, and `docker run -e NAME` passes it on. */
  private mentions(): ReadonlySet<string | undefined> {
    if (this.mentioned) return this.mentioned;
    const { code, source } = this.script;
    const live = sitesIn(source).flatMap((site) => site.heredoc.expansions.map((expansion) => site.textOf(expansion)));
    const mentioned = new Set<string | undefined>(live.join(' ').match(/\w+/g));
    forEachMatch(code, MENTION, (match) => mentioned.add(match[1]));
    return (this.mentioned = mentioned);
  }
}

/** Unquotes the delimiter, and escapes everything else that would then expand. */
function unquoteFix(site: Site, wanted: ReadonlySet<number>): Fix | undefined {
  const { delimiter, body, setting } = site.heredoc;
  if (!/^\w+$/.test(delimiter.word) || setting.inBackticks) return undefined;
  const edits: TextEdit[] = [{ start: delimiter.start, end: delimiter.end, text: delimiter.word }];
  for (const { index } of site.body.matchAll(/[$`]|\\(?=[\\$`\n])/g)) {
    if (!wanted.has(index)) edits.push(insertion(body.start + index, '\\'));
  }
  const title = 'Unquote the delimiter, and escape the rest of the body';
  return edits.length > MOST_EDITS ? undefined : { title, safety: 'unsafe', edits };
}
