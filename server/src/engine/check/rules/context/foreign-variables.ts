import type { Variable } from '../../syntax/shell/heredocs/heredoc';
import { inAwkProgram, isComment } from './commands';
import { isPipelineFile, isProse, type Format } from './format';
import type { Passage, Surroundings } from './passage';

export const SYSTEMD_NAME =
  /^(?:MAINPID|SERVICE_RESULT|EXIT_(?:CODE|STATUS)|INVOCATION_ID|(?:CREDENTIALS|RUNTIME|STATE|LOGS|CACHE)_DIRECTORY)$/;
/** Upper-case names that mean something to a format's own reader. */
const OWN_NAMES: Partial<Record<Format, RegExp>> = {
  systemd: SYSTEMD_NAME,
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
const MONGO_CALL = /\bdb\.\w+\.\w+\(/;
const ENVIRONMENT_FILE = /^[ \t]*EnvironmentFile=/m;

/** Whether the text around a named variable shows that it belongs to the body's reader. */
export function belongsToReader(site: Passage, variable: Variable): boolean {
  const { name } = variable;
  const { format } = site;
  if (site.defines(name) || OWN_NAMES[format]?.test(name) || OTHERS_NAME.test(name)) return true;
  if (format === 'apache' && /^\$\{APACHE_(?:LOG|RUN|LOCK)_DIR\}$/.test(site.textOf(variable))) return true;
  if (isNginxVariable(site, variable) || isQueryOperator(site, variable)) return true;
  const around = site.around(variable);
  const { before, after } = around;
  if (inAwkProgram(around) && /^(?:NF|[a-z])$/.test(name)) return true;
  if (/^(?:TTL|ORIGIN|INCLUDE)$/.test(name) && before.trim() === '' && /^\s+\S/.test(after)) return true;
  if (format === 'sql' && after.startsWith('$') && !/^\$[\w{]/.test(after)) return true;
  if (format === 'systemd' && /(?:OPTS|OPTIONS|ARGS|FLAGS)$/.test(name) && /^\s*Exec/.test(before)) {
    return site.holds(ENVIRONMENT_FILE) && !site.script.importsNames;
  }
  if (/^(?:GITHUB|CI|RUNNER)_/.test(name) && isPipelineFile(site.receiver.file)) return true;
  if (!/[a-z]/.test(name) || site.textOf(variable).startsWith('${')) return false;
  // In quotes, or as the whole right side, it may be a value that the script fills in.
  return WITH_SIGILS.includes(format) && (isComment(around) || !(/["']/.test(before) || /=>? ?$/.test(before)));
}

/** nginx takes no variables in the directives that say what a server is. */
export function isNginxVariable(site: Passage, variable: Variable): boolean {
  if (!NGINX_NAME.test(variable.name) || site.format !== 'nginx') return false;
  return !/(?:^|[;{])\s*(?:server_name|listen|server) (?:[^;{]|(?<=\$)\{)*$/.test(site.around(variable).before);
}

/** MongoDB's `{$set: ...}`. With the name empty, the query does not parse. */
export function isQueryOperator(site: Passage, variable: Variable): boolean {
  if (!/^\$[a-z][A-Za-z]+$/.test(site.textOf(variable))) return false;
  const isKey =
    /[{,]\s*(?:\\?["'])?$/.test(site.leadUpTo(variable)) && /^(?:\\?["'])?\s*:/.test(site.around(variable).after);
  return isKey && (site.receiver.program.startsWith('mongo') || site.holds(MONGO_CALL));
}

/** Whether the variable stands in code that the text quotes as an example. */
export function standsInExample(site: Passage, variable: Variable): boolean {
  if (!isProse(site.format) || site.textOf(variable).startsWith('${')) return false;
  const usedAsCode = /^(?:=|->|\[)/.test(site.around(variable).after);
  return usedAsCode && /\b(?:example|e\.g\.|snippet|sample)/i.test(site.leadUpTo(variable));
}

/** In a raw string or among the arguments of a search, Python code means the dollar itself. */
export function isPythonPattern({ before }: Surroundings): boolean {
  return /\b(?:b?r|rb|fr|rf)(?:"+[^"]*|'+[^']*)$|(?:\bre\.\w+|\.(?:replace|find|index|count))\(/i.test(before);
}
