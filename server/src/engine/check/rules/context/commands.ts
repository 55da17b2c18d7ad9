import type { Surroundings } from './passage';
import { baseName, words } from '../../syntax/shell/words';

const PRINTS_ALONE = words(`date hostname uname whoami pwd id nproc arch uptime logname tty mktemp uuidgen hostid groups
  ls df du free ps who umask locale sw_vers domainname dnsdomainname fortune cal env printenv`);
const PRINTS_WITH_ARGUMENTS =
  words(`basename dirname cat echo printf expr seq readlink realpath which stat getconf getent
  lsb_release tput sed awk grep egrep cut tr head tail sort uniq wc jq yq find base64 md5sum sha1sum sha256sum shasum
  cksum od xxd paste fold fmt column bc pkg-config pwgen pgrep pidof dig gettext eval_gettext`);
const PRINTS_LINES = words('ls df du free ps who env printenv cal locale find');
const PRINTING_CALL =
  /^(?:git (?:-C \S+ )?(?:rev-parse|rev-list|describe|log|show|symbolic-ref|hash-object|config (?:--get|user\.\w+$)|branch --show)|command -v|type -[pP]|openssl rand|dpkg --print|sysctl -n|(?:for|if|while|cd \S+ &&) |\S+ (?:--version|version$|--(?:prefix|cflags|libs|print)|-dump\w+)\b|<)/;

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

export function isPrinter(program: string): boolean {
  return PRINTS_ALONE.has(program) || PRINTS_WITH_ARGUMENTS.has(program);
}

/** Whether the output is a listing, which fits in no sentence. */
export function printsLines(code: string): boolean {
  return PRINTS_LINES.has(programOf(code));
}

export function namesThisScript(code: string): boolean {
  return /^\s{0,8}basename .{0,12}(?:\$\{?0|BASH_SOURCE)/.test(code);
}

export function isComment({ before }: Surroundings): boolean {
  return /^\s*(?:#|\/\/|\/?\*\s|--\s|;|<!--)|\s#\s/.test(before);
}

export function isInString({ before }: Surroundings): boolean {
  return (before.match(/["']/g)?.length ?? 0) % 2 === 1;
}

export function inAwkProgram({ before }: Surroundings): boolean {
  return /\b[gm]?awk\b[^|']*(?:'[^']*'[^|']*)?'[^']*$/.test(before);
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
