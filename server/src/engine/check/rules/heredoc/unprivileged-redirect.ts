import type { Redirect, SimpleCommand } from '../../syntax/shell/heredocs/heredoc';
import { withoutWrappers, wrapperOf } from '../../syntax/shell/wrappers';
import { problemAt, replaceWord } from '../context/escape';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { quote } from '../context/wording';
import type { Fix, Problem, Rule } from '../rule';
import { judgeHeredocs } from './each';

export const unprivilegedRedirect: Rule<Script> = {
  id: 'heredoc/unprivileged-redirect',
  severity: 'warning',
  summary: '`sudo` does not cover the redirection to a system file.',
  happens: 'The calling shell opens the file, with its own rights, before `sudo` starts.',
  why: 'For anyone but root, the write is refused.',
  remedy: 'Let `sudo tee` write the file.',
  limits: 'A script that insists on running as root, or installs packages without `sudo`, is not reported.',
  examples: [
    {
      fileName: 'motd.sh',
      bad: 'sudo cat > /etc/motd <<EOF\nWelcome\nEOF\n',
      good: 'sudo tee /etc/motd > /dev/null <<EOF\nWelcome\nEOF\n',
    },
  ],
  check: (script) => (script.source.host.startsWith('dockerfile') ? [] : judgeHeredocs(script, judge)),
};

const SYSTEM_PATH =
  /^\/(?:etc|usr|lib\w*|opt|boot|root|srv|s?bin|sys|proc(?!\/self)|var(?!\/tmp|\/folders)|run(?!\/user)|Library)\//;
/** A test for root that ends the script, or starts it again under sudo. */
const INSISTS_ON_ROOT = /(?:\bE?UID\b|\bid -u\b|\bwhoami\b)[^]{0,200}?\b(?:exit|die|exec sudo)\b/;
/** Only root can do this, so the script is written for root. */
const INSTALLS_AS_ROOT =
  /^(?:DEBIAN_FRONTEND=\w+ )?(?:apt(?:-get)?|yum|dnf|zypper|apk) (?:-\S+ ){0,8}(?:install|add) /m;

function judge(site: Site): Problem | undefined {
  const { script, heredoc } = site;
  for (const command of [heredoc.command, ...(heredoc.setting.downstream?.() ?? [])]) {
    const redirect = command.redirects.findLast(
      ({ operator, descriptor }) => descriptor === 1 && /^&?>[>|]?$/.test(operator),
    );
    if (!redirect || !becomesRoot(script.spelledOut(command.words))) continue;
    const path = withKnownStart(withKnownStart(redirect.target, script), script);
    const isAlwaysRoot =
      !command.words[0]?.startsWith('$') && (INSISTS_ON_ROOT.test(script.code) || INSTALLS_AS_ROOT.test(script.code));
    if (!SYSTEM_PATH.test(path) || isAlwaysRoot) continue;
    const message = `This shell opens ${quote(path)} before sudo starts, so the write is refused unless the script already runs as root.`;
    return problemAt(site, heredoc.opener, message, teeFix(site, command, redirect));
  }
  return undefined;
}

/** Fills in the variable that a path starts with, from the script's value or its default. */
function withKnownStart(path: string, script: Script): string {
  return path
    .replace(/^\$\w+|^\$\{\w+\}/, (variable) => script.valueOf(variable) ?? variable)
    .replace(/^\$\{\w+:?-(\/[^}]*)\}/, '$1');
}

/** With `-u` the caller is root already, and gives rights up. */
function becomesRoot([first = '', second = '', third]: readonly string[]): boolean {
  const isSudo = wrapperOf(first)?.elsewhere === 'user' && !/gosu|su-exec|runuser/.test(first);
  return isSudo && (!/^-[a-zA-Z]*u|^--user/.test(second) || third === 'root');
}

function teeFix(site: Site, command: SimpleCommand, redirect: Redirect): Fix | undefined {
  if (withoutWrappers(site.script.spelledOut(command.words)).join() !== 'cat') return undefined;
  const target = site.textOf(redirect).replace(/^[\d&]?>[>|]?\s*/, '');
  const edit = replaceWord(site, command, 'cat', `tee ${redirect.operator.endsWith('>>') ? '-a ' : ''}${target}`);
  if (!edit || edit.end > redirect.start) return undefined;
  const edits = [edit, { start: redirect.start, end: redirect.end, text: '> /dev/null' }];
  return { title: 'Let tee write the file', safety: 'unsafe', edits };
}
