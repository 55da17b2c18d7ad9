import { insertion } from '../../../text/edits';
import { problemAt } from '../context/escape';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { failureEndsScript, statusUseAt } from '../context/status';
import type { Problem, Rule } from '../rule';
import { judgeHeredocs } from './each';

export const readStatus: Rule<Script> = {
  id: 'heredoc/read-status',
  severity: 'error',
  summary: "`read -d ''` fails at the end of a heredoc, and `set -e` stops the script.",
  happens: '`read` looks for a NUL, finds the end of the body, and returns 1.',
  why: 'The script stops there with no message.',
  remedy: 'Add `|| true`.',
  limits: 'A `set -e` in another file is not seen.',
  examples: [
    {
      fileName: 'banner.sh',
      bad: "set -e\nread -r -d '' text <<EOF\nHello\nEOF\n",
      good: "set -e\nread -r -d '' text <<EOF || true\nHello\nEOF\n",
    },
  ],
  check: (script) => judgeHeredocs(script, judge),
};

function judge(site: Site): Problem | undefined {
  const { command, opener, feedsStdin, setting } = site.heredoc;
  const [program, ...args] = command.words;
  if (program !== 'read' || !feedsStdin || !site.isDelimited) return undefined;
  const delimiter = args[args.findIndex((word) => /^-[a-z]*d$/.test(word)) + 1];
  const readsToNul = args.some((word) => /^-[a-z]*d$/.test(word)) && (delimiter === '' || delimiter === '\0');
  if (!readsToNul || args.some((word) => /^-[a-z]*[nN]\d*$/.test(word))) return undefined;
  if (statusUseAt(site.script.source, command.start) !== 'stops') return undefined;
  const safety = failureEndsScript(site.script, command.start) ? 'safe' : 'unsafe';
  const fix = { title: 'Add || true', safety, edits: [insertion(command.end, ' || true')] } as const;
  const message = "`read -d ''` returns 1 at the end of the body, so errexit stops the script here with no message.";
  return problemAt(site, opener, message, setting.downstream ? undefined : fix);
}
