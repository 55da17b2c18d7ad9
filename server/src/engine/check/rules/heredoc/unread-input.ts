import type { SimpleCommand } from '../../syntax/shell/heredocs/heredoc';
import { baseName } from '../../syntax/shell/words';
import { withoutWrappers } from '../../syntax/shell/wrappers';
import { problemAt, replaceWord } from '../context/escape';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { containerOptions, isAttached, sshOptions } from '../context/stdin-readers';
import type { Fix, Problem, Rule } from '../rule';
import { judgeHeredocs } from './each';

export const unreadInput: Rule<Script> = {
  id: 'heredoc/unread-input',
  severity: 'error',
  summary: 'The command never reads its heredoc.',
  happens: '`echo`, `ssh -n` and `docker exec` without `-i` ignore their input.',
  why: 'The body is lost, and the status is 0.',
  remedy: 'Use `cat`, remove `-n`, or add `-i`.',
  limits: 'Nothing is reported when a variable may hold the option.',
  examples: [
    {
      fileName: 'load.sh',
      bad: 'docker exec db psql <<EOF\nSELECT 1;\nEOF\n',
      good: 'docker exec -i db psql <<EOF\nSELECT 1;\nEOF\n',
    },
  ],
  check: (script) => judgeHeredocs(script, judge),
};

function judge(site: Site): Problem | undefined {
  const { opener, feedsStdin, compound, command, setting } = site.heredoc;
  if (!feedsStdin || compound || !site.isDelimited || site.body.trim() === '') return undefined;
  const reader = command.words.join() === 'cat' ? (setting.downstream?.().at(0) ?? command) : command;
  const deafness = deafnessOf(site, reader);
  return deafness && problemAt(site, opener, `${deafness.cause}, so the body is never read.`, deafness.fix);
}

function deafnessOf(site: Site, command: SimpleCommand): { cause: string; fix: Fix | undefined } | undefined {
  const [first = '', ...args] = withoutWrappers(site.script.spelledOut(command.words));
  const program = baseName(first);
  const change = (title: string, word: string, text: string): Fix | undefined => {
    const edit = replaceWord(site, command, word, text);
    return edit && { title, safety: 'unsafe', edits: [edit] };
  };
  if (!/^(?:echo|printf|ssh|docker|podman|nerdctl|kubectl|oc)$/.test(program) || site.script.hasFunction(program))
    return undefined;
  if (program === 'echo' || program === 'printf') {
    // Sent to /dev/null, the body is a block comment.
    if (command.redirects.some(({ descriptor, target }) => descriptor === 1 && target === '/dev/null'))
      return undefined;
    return {
      cause: `\`${program}\` ignores its input`,
      fix: args.length === 0 ? change('Use cat', program, 'cat') : undefined,
    };
  }
  if (program === 'ssh') {
    const option = sshOptions(args).find((word) => /^-[tTqvAXYC46]*n[tTqvAXYC46]*$/.test(word));
    if (option === undefined) return undefined;
    const fix = option === '-n' ? change('Remove -n', ' -n', '') : change('Remove -n', option, option.replace('n', ''));
    return { cause: '`ssh -n` takes its input from /dev/null', fix };
  }
  const call = containerOptions(program, args);
  if (!call || call.isUncertain || call.isCompose || isAttached(call)) return undefined;
  return {
    cause: `\`${program} ${call.verb}\` passes on no input without \`-i\``,
    fix: change('Add -i', call.verb, `${call.verb} -i`),
  };
}
