import type { Surroundings } from './site';
import { baseName, words } from './words';

const PRINTS_ALONE = words(`date hostname uname whoami pwd id nproc arch uptime logname tty mktemp uuidgen hostid groups
  ls df du free ps who umask locale sw_vers domainname dnsdomainname fortune cal env printenv`);
const PRINTS_WITH_ARGUMENTS =
  words(`basename dirname cat echo printf expr seq readlink realpath which stat getconf getent
  lsb_release tput sed awk grep egrep cut tr head tail sort uniq wc jq yq find base64 md5sum sha1sum sha256sum shasum
  cksum od xxd paste fold fmt column bc pkg-config pwgen pgrep pidof dig`);
const PRINTS_LINES = words('ls df du free ps who env printenv cal locale find');
const PRINTING_CALL =
  /^(?:git (?:-C \S+ )?(?:rev-parse|rev-list|describe|log|show|symbolic-ref|hash-object|config (?:--get|user\.\w+$)|branch --show)|command -v|type -[pP]|openssl rand|dpkg --print|sysctl -n|(?:for|if|while|cd \S+ &&) |\S+ (?:--version|-dump\w+)\b|<)/;
const INVITATION =
  /\b(?:run|runs|running|rerun|use|uses|using|try|call|calls|type|see|execute|invoke|enter|via|like|e\.g\.,?|such as|instead of|output of|(?:check|verify|confirm|find|list|view|show|inspect|get|start|stop)\b[^`.:]{0,40} (?:with|by)):? ["'(]?$/i;
const NAMED_AS_CODE =
  /^["')]? (?:command|subcommand|utility|tool|function|builtin|helper|program|binary|flag|option|column|field|keyword|file|key|setting|variable|parameter|argument|output|prints|returns|shows|reports)s?\b/i;

export function programOf(code: string): string {
  return baseName(/^[\s(]*(?:[A-Z_]+=\S* ){0,3}([^\s;|&)]*)/.exec(code.slice(0, 200))?.[1] ?? '');
}

/** Whether a command is of the kind that people substitute for its output. */
export function printsValue(code: string): boolean {
  const line = code.slice(0, 400).trim();
  const program = programOf(line);
  if (/<[a-z][\w-]*>|\.\.\.$/i.test(line) && !/["']/.test(line)) return false;
  if (PRINTS_ALONE.has(program) || PRINTING_CALL.test(line)) return true;
  if (PRINTS_WITH_ARGUMENTS.has(program)) return /\s\S/.test(line);
  return line.includes('|') && PRINTS_WITH_ARGUMENTS.has(programOf(line.slice(line.lastIndexOf('|') + 1)));
}

/** Whether the sentence talks about the command, as "run ..." and "the ... command" do. */
export function isTalkedAbout(code: string, { before, after }: Surroundings): boolean {
  if (namesThisScript(code)) return false;
  return INVITATION.test(before.slice(-80)) || (/\b(?:the|a|an) ["'(]?$/i.test(before) && NAMED_AS_CODE.test(after));
}

/** Whether the span is a word that names something, such as `id` at the head of a table row or `ls` in a sentence. */
export function isUsedAsName(code: string, { before, after }: Surroundings): boolean {
  const inSentence = /\w $/.test(before) && /^[ ,.]/.test(after) && !/\d|\|/.test(code);
  if (inSentence && PRINTS_LINES.has(programOf(code))) return true;
  return /^\w+$/.test(code) && /^\s*[-*|] $/.test(before) && /^(?::| [|—-]) \S/.test(after);
}

export function namesThisScript(code: string): boolean {
  return /^\s{0,8}basename .{0,12}(?:\$\{?0|BASH_SOURCE)/.test(code);
}

export function isComment({ before }: Surroundings): boolean {
  return /^\s*(?:#|\/\/|\/?\*\s|--\s|;|<!--)|\s#\s/.test(before);
}

/** The plain names and positional parameters that a piece of code reads. */
export function namesIn(code: string): string[] {
  return Array.from(
    code.replace(/'[^']*'/g, '').matchAll(/(?<!\\)\$\{?#?([A-Za-z_]\w*|[\d@*])/g),
    (match) => match[1] ?? '',
  );
}

/** The same for `$((...))`, where a name needs no dollar. */
export function namesInArithmetic(text: string): string[] {
  return text.includes('$(', 2) ? [] : (text.match(/\b[A-Za-z_]\w*/g) ?? []);
}
