import type { Variable } from '../../../syntax/shell/heredocs/heredoc';
import { isComment } from './commands';
import { isProse, type Format } from './format';
import { isParameter } from './script';
import type { Site, Surroundings } from './site';

/** Upper-case names that mean something to a format's own reader. */
const OWN_NAMES: Partial<Record<Format, RegExp>> = {
  systemd:
    /^(?:MAINPID|SERVICE_RESULT|EXIT_(?:CODE|STATUS)|INVOCATION_ID|(?:CREDENTIALS|RUNTIME|STATE|LOGS|CACHE)_DIRECTORY)$/,
  
  php: /^(?:_[A-Z]+|GLOBALS)$/,
  perl: /^(?:_|ARGV|ENV|SIG|INC)$/,
  powershell: /^(?:_|LASTEXITCODE|PROFILE|PID)$/,
  awk: /^(?:NF|NR)$/,
  cmake: /^(?:CMAKE|PROJECT)_/,
  shell: /^(?:OPTARG|OPTIND|REPLY|BASH_REMATCH|PIPESTATUS|SLURM_\w+|PBS_\w+)$/,
  dockerfile: /^(?:TARGET|BUILD)(?:ARCH|OS|PLATFORM)$/,
};
/** In these, every `$name` looks like one of the language's own. */
const WITH_SIGILS: readonly Format[] = ['php', 'perl', 'powershell'];
const NGINX_NAME =
  /^(?:host|uri|args|is_args|scheme|status|https|query_string|document_(?:root|uri)|realpath_root|time_(?:local|iso8601)|(?:binary_)?remote_(?:addr|user|port)|server_(?:name|port|addr|protocol)|(?:body_)?bytes_sent|request(?:_\w+)?|(?:http|upstream|fastcgi|arg|cookie)_\w+|proxy_(?:add_x_forwarded_for|host)|connection_upgrade)$/;
const OTHERS_NAME =
  /^(?:releasever|basearch|schema|ref|defs|myhostname|mydomain|myorigin|mydestination|mail_name|local_fs|remote_fs|syslog|ModLoad|IncludeConfig)$/;
const ENVIRONMENT_FILE = /^[ \t]*EnvironmentFile=/m;
const SQL_WITH_PARAMETERS = /\b(?:PREPARE|FUNCTION|PROCEDURE)\b|\\bind\b/i;
const FIRST_ARGUMENT = /\$\{?1(?![\d.])/;
const CI_FILE = /\.github\/workflows\/|\.gitlab-ci\.yml$/;
const PRICE_BEFORE =
  /\b(?:costs?|prices?d?|pay|paid|fee|charged?|only|worth|save|budget|total|balance|refund|US)\b[^$]{0,24}$/i;
const PRICE_AFTER =
  /^(?:\d|[.,]\d\d|[kKM]\b| ?(?:\/|per |a |an )(?:mo|year|yr|day|week|hour|seat|user|GB)| (?:per|each|USD|off|million|dollars)\b)/;

/** Whether the text around a named variable shows that it belongs to the body's reader. */
export function belongsToReader(site: Site, variable: Variable): boolean {
  const { name } = variable;
  const { format } = site;
  if (site.defines(name) || OWN_NAMES[format]?.test(name) || OTHERS_NAME.test(name)) return true;
  if (format === 'apache' && /^\$\{APACHE_(?:LOG|RUN|LOCK)_DIR\}$/.test(site.textOf(variable))) return true;
  if (format === 'nginx' && NGINX_NAME.test(name)) return true;
  const around = site.around(variable);
  const { before, after } = around;
  if (inAwkProgram(around) && /^(?:NF|[a-z])$/.test(name)) return true;
  if (/^(?:TTL|ORIGIN|INCLUDE)$/.test(name) && before.trim() === '' && /^\s+\S/.test(after)) return true;
  if (format === 'sql' && after.startsWith('$') && !/^\$[\w{]/.test(after)) return true;
  if (format === 'systemd' && /(?:OPTS|OPTIONS|ARGS|FLAGS)$/.test(name) && /^\s*Exec/.test(before)) {
    return site.holds(ENVIRONMENT_FILE) && !site.script.importsNames;
  }
  if (/^(?:GITHUB|CI|RUNNER)_/.test(name) && CI_FILE.test(site.receiver.file ?? '')) return true;
  if (!/[a-z]/.test(name) || site.textOf(variable).startsWith('${')) return false;
  // In quotes, or as the whole right side, it may be a value that the script fills in.
  return WITH_SIGILS.includes(format) && (isComment(around) || !(/["']/.test(before) || /=>? ?$/.test(before)));
}

/** Whether the variable stands in code that the text quotes as an example. */
export function standsInExample(site: Site, variable: Variable): boolean {
  if (!isProse(site.format) || site.textOf(variable).startsWith('${')) return false;
  const usedAsCode = /^(?:=|->|\[)/.test(site.around(variable).after);
  return usedAsCode && /\b(?:example|e\.g\.|snippet|sample)/i.test(site.leadUpTo(variable));
}

/** What `$1`, `$@`, `$$` and their kin mean to the body's reader, when the text shows that they are its. */
export function readersMeaning(site: Site, variable: Variable): string | undefined {
  const { name } = variable;
  const { format, heredoc, script } = site;
  const around = site.around(variable);
  const { before, after } = around;
  if (name === '$') {
    if (format === 'sql' && !/\w$/.test(before)) return 'a dollar quote';
    if (format === 'make' || /^[A-Za-z_{(]/.test(after)) return 'an escaped dollar';
    if (format === 'tex' || (format === 'markdown' && (before + after).trim() === '')) return 'a formula';
  }
  if (/^\d$/.test(name)) {
    if (format === 'awk' || inAwkProgram(around)) return 'an awk field';
    if (/^[aby]?\$[\w./]/.test(after) && /[:="'\s]$/.test(before) && /^[^\s"']{16}/.test(after))
      return 'a password hash';
    if (/^\d|^\.\d\d\b/.test(after) && format !== 'shell') return 'a price';
  }
  if (format === 'make' && /^[@*?]$/.test(name)) return 'an automatic variable';
  if (isParameter(name) && isSupplied(site, name)) return undefined;
  if (/^[1-9]$/.test(name)) {
    if (format !== 'shell' && (PRICE_AFTER.test(after) || (PRICE_BEFORE.test(before) && !/[:=] ?$/.test(before)))) {
      return 'a price';
    }
    if (/\([^()]{0,60}[.*+\]][^()]{0,60}\)/.test(before) && !isProse(format)) return 'a captured group';
    if (format === 'sql' && site.holds(SQL_WITH_PARAMETERS)) return 'a query parameter';
  }
  const { used, mostPassed = 0 } = script.argumentsOf(heredoc.setting.functionName);
  const isCalledWith = name !== '0' && mostPassed >= Number(name);
  // Nobody reads a fifth argument without a first.
  const skipsArguments = /^[3-9]$/.test(name) && used.size === 0 && !site.holds(FIRST_ARGUMENT) && !isCalledWith;
  if (skipsArguments && format !== 'shell') return isProse(format) ? 'a price' : 'text';
  if (WITH_SIGILS.includes(format) && /^[1-9!@]$/.test(name) && !isCalledWith) return 'one of its own variables';
  if (format !== 'shell' || site.receiver.kind === 'shell' || isComment(around)) return undefined;
  if (/^[?!]$/.test(name)) return 'a result of the generated script';
  // An author who escapes some parameters means the others to be filled in now.
  if ('0123456789@*#$'.split('').some((parameter) => site.escapedDollars.has(parameter)) || isCalledWith) return undefined;
  if (name === '$') return /\becho $/.test(before) ? "the generated script's process id" : undefined;
  if (name === '0') return /generated|created|written/i.test(before) ? undefined : "the generated script's name";
  return name === '-' ? undefined : "the generated script's arguments";
}



/** Whether the code around the heredoc reads this same parameter, and so expects it to have a value. */
function isSupplied(site: Site, name: string): boolean {
  const { used } = site.script.argumentsOf(site.heredoc.setting.functionName);
  if (site.format === 'shell' && !/^\d/.test(name)) return false;
  return used.has(name);
}

function inAwkProgram({ before }: Surroundings): boolean {
  return /\b[gm]?awk\b[^|']*(?:'[^']*'[^|']*)?'[^']*$/.test(before);
}
