/** The language of a body. `program` is code in any other language, `config` any other settings file. */
export type Format =
  | 'apache'
  | 'awk'
  | 'c'
  | 'cmake'
  | 'config'
  | 'crontab'
  | 'diff'
  | 'dockerfile'
  | 'env'
  | 'html'
  | 'javascript'
  | 'json'
  | 'make'
  | 'markdown'
  | 'nginx'
  | 'perl'
  | 'php'
  | 'powershell'
  | 'program'
  | 'python'
  | 'ruby'
  | 'shell'
  | 'sql'
  | 'systemd'
  | 'tcl'
  | 'terraform'
  | 'tex'
  | 'text'
  | 'yaml';

/** Where a text goes, as far as that shows its language. */
export interface Destination {
  /** `shell` and `interpreter` run it, `nobody` is the `: <<END` block comment, `reader` takes it as data. */
  readonly kind: 'shell' | 'interpreter' | 'nobody' | 'reader';
  readonly language?: Format;
  /** The file that it is written to. */
  readonly file?: string;
}

type Clues = readonly (readonly [Format, RegExp])[];

/** These write `${...}` themselves, or quote code that does. */
export const WITH_OWN_BRACES: readonly Format[] = ['terraform', 'javascript', 'program', 'cmake', 'make', 'markdown'];

/** Only this much of a body is read for clues. */
const SAMPLE = 3000;

const BY_SHEBANG: Clues = [
  ['shell', /\b(?:ba|da|k|z|a)?sh\b|SHELL|openrc/],
  ['python', /python/i],
  ['perl', /perl/i],
  ['javascript', /node|deno/],
  ['php', /php/],
  ['ruby', /ruby/],
  ['awk', /awk/],
  ['make', /make/],
  ['tcl', /expect|tclsh/],
  ['powershell', /pwsh/],
];

const BY_FILE: Clues = [
  ['shell', /\.(?:sh|bash|zsh|ksh|bats|sbatch|envrc)$|(?:bash|zsh)rc$|[._/]z?profile$|\.bash_\w+$|rc\.local$/],
  ['make', /makefile(?:\.\w+)?$|\.ma?k$|debian\/rules$/i],
  ['dockerfile', /(?:docker|container)file(?:\.\w+)?$/i],
  ['systemd', /\.(?:service|timer|socket|mount)(?:\.d\/.*)?$/],
  ['crontab', /cron\.d\/|crontab|\.cron$/],
  ['markdown', /\.(?:md|markdown|mdx|rst|adoc)$|STEP_SUMMARY/],
  ['javascript', /\.(?:[cm]?[jt]s|[jt]sx)$/],
  ['html', /\.(?:html?|vue|svelte)$/],
  ['diff', /\.(?:patch|diff)$/],
  ['json', /\.json[c5]?$/],
  ['yaml', /\.ya?ml$/],
  ['php', /\.php$/],
  ['perl', /\.(?:p[lm]|perl|psgi)$/],
  ['python', /\.py$/],
  ['ruby', /\.rb$|(?:Gem|Vagrant|Rake)file$/],
  ['awk', /\.awk$/],
  ['sql', /\.sql$/],
  ['terraform', /\.(?:tf|tfvars|tftpl|hcl)$/],
  ['powershell', /\.psm?1$/],
  ['tex', /\.tex$/],
  ['c', /\.(?:[ch]|cc|[ch]pp)$/],
  ['cmake', /CMakeLists\.txt$|\.cmake$/],
  ['tcl', /\.(?:tcl|exp)$/],
  ['program', /\.(?:go|rs|java|kts?|gradle|groovy|lua|R|swift|cs|jq|nix|toml|reg|properties)$|Jenkinsfile$/],
  ['env', /\.env(?:\.\w+)?$|\/etc\/default\/|\/environment$/],
  ['nginx', /nginx\/.*(?:\.conf|sites-\w+\/.*)$|nginx\.conf$/],
];

const BY_CONTENT: Clues = [
  ['text', /^\s{0,8}usage:/i],
  ['php', /<\?php/],
  ['html', /<(?:!doctype html|html|script)\b/i],
  ['tex', /\\(?:documentclass|begin\{)/],
  ['systemd', /^[ \t]*\[(?:Unit|Service)\]/m],
  ['apache', /^[ \t]*(?:<VirtualHost|Rewrite(?:Rule|Cond) |ErrorLog )/m],
  ['nginx', /^[ \t]*(?:server ?\{|location [^\n{]{1,100}\{|(?:proxy_\w+|fastcgi_\w+|try_files|log_format) )/m],
  ['dockerfile', /^FROM \S+(?: AS \S+)?\n[^]{0,400}?^(?:RUN|COPY|ENV|ARG|WORKDIR|CMD) /m],
  ['terraform', /^(?:resource|variable|provider|output|module) "/m],
  ['yaml', /^[ \t]*(?:apiVersion: |#cloud-config|services:$|jobs:$)/m],
  ['c', /^[ \t]*# ?include [<"]/m],
  ['perl', /^[ \t]*(?:use strict|my [$@%])/m],
  ['sql', /^[ \t]*(?:CREATE (?:TABLE|DATABASE|OR|USER|FUNCTION)|INSERT INTO|SELECT |ALTER TABLE|GRANT |DO \$)/m],
  ['javascript', /^[ \t]*(?:(?:const|let) \w+ = |console\.log\(|module\.exports|\$\((?:document|function))/m],
  ['powershell', /\b(?:Write-(?:Host|Output)|Get-[A-Z]\w+)|\$env:/],
  ['python', /^(?:import \w+$|from [\w.]+ import |def \w+\()/m],
  ['make', /^\.PHONY:|^[\w%.$/-]+:[^\n=]{0,200}\n\t[@$a-z]/m],
  ['crontab', /^(?:(?:[\d*][\d*/,-]{0,20}[ \t]+){5}|@(?:reboot|daily|hourly|weekly) )\S/m],
  ['json', /^\s{0,40}(?:\[\s{0,40})?\{\s{0,40}"/],
  ['markdown', /^[ \t]*\\?`\\?`\\?`/m],
];
const LOOKS_LIKE_SHELL = /^[ \t]*(?:set -[eux]|export \w+=|(?:fi|done|esac)$|exec \S|alias \w+=|echo ["$]|eval ")/m;

const DIFF = /^(?:diff --git |\*\*\* Begin Patch|@@ -\d|--- \S.*\n\+\+\+ \S)/m;

export function formatOf(body: string, { language, file, kind }: Destination): Format {
  const sample = body.slice(0, SAMPLE);
  const shebang = /^\s{0,40}#!.*/.exec(sample)?.[0];
  if (kind === 'shell') return 'shell';
  if (shebang) return firstFitting(BY_SHEBANG, shebang) ?? 'shell';
  if (kind === 'reader' && language !== 'markdown' && DIFF.test(sample)) return 'diff';
  const named = language ?? firstFitting(BY_FILE, file?.slice(-200) ?? '');
  const found = named ?? firstFitting(BY_CONTENT, sample);
  if (found) return found;
  if (file === undefined || /\.(?:txt|log)$|README|NOTES|motd$/.test(file)) return 'text';
  return LOOKS_LIKE_SHELL.test(sample) ? 'shell' : 'config';
}

export function isPipelineFile(file = ''): boolean {
  return /\.github\/workflows\/|\.gitlab-ci\.yml$/.test(file);
}

/** Text for people. */
export function isProse(format: Format): boolean {
  return format === 'text' || format === 'markdown';
}

function firstFitting(clues: Clues, text: string): Format | undefined {
  return clues.find(([, pattern]) => pattern.test(text))?.[0];
}
