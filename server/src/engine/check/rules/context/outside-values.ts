import { expansionsIn } from '../../syntax/shell/heredocs/expansions';
import type { Binding } from '../../syntax/shell/heredocs/facts';
import type { Expansion } from '../../syntax/shell/heredocs/heredoc';
import { readHeredocs } from '../../syntax/shell/heredocs/read';
import { scriptSource, templatesIn } from '../../syntax/shell/source';
import { namesIn, programOf } from './commands';
import type { Script } from './script';
import { quote } from './wording';
import { originOfTemplate } from './workflow-values';
import { words } from '../../syntax/shell/words';

const LONGEST_CHAIN = 8;
const FETCHES_TEXT = words(
  'cat curl wget jq yq head tail ls find grep sed awk cut gh xclip pbpaste dialog whiptail zenity',
);
const DOWNLOADS = /^(?:curl|wget|gh)$/;
const READS_DOWNLOAD = /\b(?:curl|wget|gh) [^\n;]{0,400}\|\s*while |\bdone *< *<\((?:curl|wget|gh) /;
const GIT_TEXT =
  /^\s*git (?:-C \S+ )?(?:log|show|branch|config|tag|symbolic-ref|rev-parse --abbrev-ref)\b(?!.*%[hH]\b)/;
/** Code that counts, encodes or escapes what goes through it. */
const MAKES_HARMLESS =
  /printf (?:-- )?["']?%[qd]|\b(?:wc|base64|sha\d+sum|md5sum|length)\b|@(?:json|sh|uri|base64)|json\.dumps|tojson|\bjq (?:-\w+ )*-\w*R|\btr -\w*(?:cd|dc)|\bgrep -\w*c|\bsed .{0,8}s.\\?["'[]|\/dev\/u?random|^\s*\w*(?:quote|escape|sanitiz)/;
const FREE_TEXT_NAME =
  /(?:^|_)(?:TITLE|BODY|MESSAGE|MSG|SUBJECT|COMMENT|DESCRIPTION|AUTHOR|HEAD_REF|QUERY_STRING|INPUT)$/;
const VALIDATION =
  /\$\{?(\w{1,80})\}?"? {1,4}(?:=~|-(?:eq|ne|gt|ge|lt|le) )|\bcase "?\$\{?(\w{1,80})\}?"? in\s{1,40}[^\n)]{0,40}\[[!^\w]/g;
/** A `case` that exits on anything but the listed words. */
const ALLOW_LIST =
  /\bcase "?\$\{?([A-Za-z_]\w{0,80})\}?"? in\s[^*]{1,300}\*\)[^;]{0,120};? ?(?:exit|die|return|usage)/g;

/** Traces values back to see whether someone other than the script's author chooses them. */
export class OutsideValues {
  private readonly origins = new Map<string, string | undefined>();
  private validated?: ReadonlySet<string>;

  /** Scripts routinely hand a shell what local tools print, so `trustsLocalTools` leaves that out. */
  constructor(
    private readonly script: Script,
    private readonly trustsLocalTools: boolean,
  ) {}

  /** Where the value comes from, such as "the script's arguments"; `undefined` if not from outside. */
  originOf(expansion: Expansion, functionName: string | undefined, depth = 0): string | undefined {
    if (expansion.kind === 'command') return this.originOfCode(expansion.code, functionName, depth);
    if (expansion.kind !== 'variable' || /^(?:length|\/\/|@|:?\+)$/.test(expansion.operator)) return undefined;
    return this.originOfName(expansion.name, functionName, depth);
  }

  /** A script meets files that nobody has seen yet. An agent works on those of its project, and picks its values. */
  private get trustsProject(): boolean {
    return this.script.source.typedByAgent === true;
  }

  private originOfName(name: string, functionName: string | undefined, depth: number): string | undefined {
    const key = `${functionName ?? ''} ${name}`;
    if (this.origins.has(key) || depth > LONGEST_CHAIN) return this.origins.get(key);
    this.origins.set(key, undefined);
    const origin = this.isValidated(name, functionName) ? undefined : this.trace(name, functionName, depth + 1);
    this.origins.set(key, origin);
    return origin;
  }

  private trace(name: string, functionName: string | undefined, depth: number): string | undefined {
    const { facts } = this.script;
    if (/^(?:[1-9]|[@*])$/.test(name)) {
      if (functionName === undefined) return "the script's arguments";
      return firstOf(facts.calls.get(functionName) ?? [], ({ command, setting }) => {
        const passed = command().words.slice(1);
        const word = /\d/.test(name)
          ? (passed[Number(name) - 1] ?? passed.find((given) => given === '$@'))
          : passed.join(' ');
        return this.originOfText(word ?? '', setting.functionName, depth);
      });
    }
    if (name === 'OPTARG') return "the script's arguments";
    const all = facts.bindings.get(name);
    if (!all) {
      if (name === 'REPLY' && facts.calls.has('read')) return 'input that the script reads';
      return FREE_TEXT_NAME.test(name) ? 'the environment' : undefined;
    }
    const local = all.filter((binding) => binding.functionName === functionName);
    const bindings = local.length > 0 ? local : all;
    if (bindings.some(({ kind, value }) => kind === 'number' || isCleanedCopy(name, value))) return undefined;
    return firstOf(bindings, (binding) => this.originOfBinding(binding, depth));
  }

  private originOfBinding({ kind, value, functionName, offset }: Binding, depth: number): string | undefined {
    if (kind === 'read') {
      const hereString = value.indexOf('<<<');
      if (hereString >= 0) return this.originOfText(value.slice(hereString + 3), functionName, depth);
      const isOwn = this.trustsProject && !READS_DOWNLOAD.test(this.script.code);
      return isOwn || value.startsWith('getopts') || value.includes('<<') ? undefined : 'input that the script reads';
    }
    if (/^'[^']*'$/.test(value)) return undefined;
    if (kind === 'loop' && /^[^$`]*\*|\/\*/.test(value)) return this.trustsProject ? undefined : 'file names';
    const line = { start: offset, end: offset + value.length + 100 };
    const pasted = value.includes('___') && templatesIn(this.script.source, line)[0];
    return (pasted && originOfTemplate(pasted, true)) || this.originOfText(value, functionName, depth);
  }

  private originOfText(text: string, functionName: string | undefined, depth: number): string | undefined {
    return firstOf(expansionsIn(text), (expansion) => this.originOf(expansion, functionName, depth));
  }

  private originOfCode(whole: string, functionName: string | undefined, depth: number): string | undefined {
    const code = whole.slice(0, 400);
    const [heredoc] = whole.includes('<<') ? readHeredocs(scriptSource(whole)).heredocs : [];
    // What a command makes of the author's own text is the author's.
    if (heredoc || MAKES_HARMLESS.test(code)) return undefined;
    const program = programOf(code);
    if (/^(?:echo|printf|basename|dirname|realpath|readlink|tr)$/.test(program) || code.includes('<<<')) {
      return firstOf(namesIn(code), (name) => this.originOfName(name, functionName, depth));
    }
    if (this.trustsProject) return downloadsText(program, code) ? `the output of ${quote(program)}` : undefined;
    if (this.trustsLocalTools && !/^(?:curl|wget|gh|git)$/.test(program)) return undefined;
    if (program.startsWith('<')) return 'a file';
    const asksForText = FREE_TEXT_NAME.test(code.trim().replace(/\W/g, '_').toUpperCase());
    return asksForText || FETCHES_TEXT.has(program) || GIT_TEXT.test(code)
      ? `the output of ${quote(program)}`
      : undefined;
  }

  private isValidated(name: string, functionName: string | undefined): boolean {
    const { code } = this.script;
    this.validated ??= new Set(
      [...code.matchAll(VALIDATION), ...code.matchAll(ALLOW_LIST)].map((match) => match[1] ?? match[2] ?? ''),
    );
    // Each function has its own `$1`, so a check of one says nothing about the others.
    return (functionName === undefined || !/^\d$/.test(name)) && this.validated.has(name);
  }
}

/** A whole response or a field of free text, as opposed to a token or an id that is picked out of one. */
function downloadsText(program: string, code: string): boolean {
  if (!DOWNLOADS.test(program)) return false;
  const field = /(?:\bjq|\s-q)\s.*?(\w+)\W*$/.exec(code)?.[1];
  if (field !== undefined) return FREE_TEXT_NAME.test(field.toUpperCase());
  return program === 'gh' ? /\b(?:view|api|diff)\b/.test(code) : !/\||\s-w\s/.test(code);
}

/** As in `name=${name//\'/\'\'}`. */
function isCleanedCopy(name: string, value: string): boolean {
  const head = value.slice(0, 400);
  return (
    head.includes(`\${${name}//`) ||
    (namesIn(head).includes(name) && (MAKES_HARMLESS.test(head) || head.includes('$((')))
  );
}

function firstOf<Item>(items: readonly Item[], pick: (item: Item) => string | undefined): string | undefined {
  for (const item of items) {
    const picked = pick(item);
    if (picked !== undefined) return picked;
  }
  return undefined;
}
