import { lastAtOrBefore, type Span } from '../../../text/span';

export type Dialect = 'sh' | 'bash' | 'dash' | 'ksh' | 'zsh' | 'bats';

/**
 * Where the text lives. `dockerfile-copy` is the heredoc of a COPY or ADD instruction, spelled as a
 * command: it expands variables and runs nothing.
 */
export type ShellHost =
  'script' | 'workflow' | 'gitlab' | 'azure' | 'container' | 'markdown' | 'just' | 'dockerfile-run' | 'dockerfile-copy';

/** Shell text as the shell gets it: a script, or one block lifted out of another file. */
export interface ShellSource {
  /** No byte order mark. A file that is CRLF throughout arrives as LF. */
  readonly text: string;
  readonly dialect: Dialect;
  readonly host: ShellHost;
  /** Names that the host sets, such as `env:` keys, ARG and ENV. */
  readonly variables: Pick<ReadonlySet<string>, 'has'>;
  /** Options that are on before the first line, from the shebang or the host's way of starting the shell. */
  readonly errexit: boolean;
  readonly pipefail: boolean;
  /** A workflow's `${{ }}` expressions. In `text` each is covered by as many underscores. */
  readonly templates: readonly Template[];
  /** The steps before this one in a workflow's job that hand values on, through `$GITHUB_OUTPUT` or `$GITHUB_ENV`. */
  readonly earlierSteps?: readonly { readonly id: string | undefined; readonly source: ShellSource }[];
  /** A command that a coding agent is about to run: it has no arguments, and runs on this machine. */
  readonly typedByAgent?: boolean;
  /** The file's name says that another program fills it in before a shell sees it. */
  readonly isTemplate?: boolean;
  /** Part of something larger, as a Markdown fence or a `bash -c` string is: names and arguments may come from outside. */
  readonly isFragment?: boolean;
  /** The body of a Dockerfile's `RUN <<EOF`, which is the script itself. */
  readonly isRunBody?: boolean;
}

/** What is known of a file besides its text. */
export type Provenance = Pick<ShellSource, 'typedByAgent' | 'isTemplate'>;

export interface Template extends Span {
  readonly expression: string;
}

interface Results {
  readonly of: ShellSource;
  readonly known: ({ readonly value: unknown } | undefined)[];
}

const NO_NAMES: ReadonlySet<string> = new Set();
const RESULTS = Symbol();
let computations = 0;

export function scriptSource(
  text: string,
  dialect: Dialect = 'bash',
  { typedByAgent, isTemplate }: Provenance = {},
): ShellSource {
  const errexit = /^#![^\n]* -[a-z]*e/.test(text.slice(0, 128));
  return {
    text,
    dialect,
    host: 'script',
    variables: NO_NAMES,
    errexit,
    pipefail: false,
    templates: [],
    typedByAgent,
    isTemplate,
  };
}

/** In another dialect a syntax error may be the parser's own, and a wrapper may rewrite a fragment before it runs. */
export function isWholeBash({ dialect, isFragment, host }: ShellSource): boolean {
  return dialect !== 'zsh' && dialect !== 'ksh' && (!isFragment || host === 'azure' || host === 'just');
}

/** The templates that lie in a span, or reach into it. */
export function templatesIn(source: ShellSource, { start, end }: Span): readonly Template[] {
  const { starts, ends } = templateBounds(source);
  return source.templates.slice(lastAtOrBefore(ends, start) + 1, lastAtOrBefore(starts, end - 1) + 1);
}

const templateBounds = oncePerSource(({ templates }) => ({
  starts: templates.map(({ start }) => start),
  ends: templates.map(({ end }) => end),
}));

/**
 * Makes `compute` run once for each source. The result is kept on the source itself: in a WeakMap a syntax
 * tree would outlive every minor collection, and copying it would cost more than parsing it.
 */
export function oncePerSource<Result>(compute: (source: ShellSource) => Result): (source: ShellSource) => Result {
  const index = computations++;
  return (source: ShellSource & { [RESULTS]?: Results }) => {
    let results = source[RESULTS];
    // A copy of the source with other text or options must not inherit them.
    if (results?.of !== source) source[RESULTS] = results = { of: source, known: [] };
    return (results.known[index] ??= { value: compute(source) }).value as Result;
  };
}
