import type { Expansion } from '../syntax/shell/heredocs/heredoc';
import { readHeredocs } from '../syntax/shell/heredocs/read';
import type { ShellSource } from '../syntax/shell/source';
import type { Span } from '../../text/span';

export type LiveSpan = Span & { readonly kind: 'command' | 'variable' | 'arithmetic' };

/** What the shell runs or expands in heredoc bodies, in order and without overlaps. */
export function liveSpans(source: ShellSource): readonly LiveSpan[] {
  if (!source.text.includes('<<')) return [];
  const expansions = readHeredocs(source)
    .heredocs.flatMap((heredoc) => heredoc.expansions)
    .sort((first, second) => first.start - second.start);
  const spans: LiveSpan[] = [];
  for (const expansion of expansions) {
    const { start, end } = expansion;
    if (start >= (spans.at(-1)?.end ?? 0)) spans.push({ start, end, kind: liveKind(expansion) });
  }
  return spans;
}

/** `${name:-$(command)}` counts as a command, since it may run one. */
export function liveKind(expansion: Expansion): LiveSpan['kind'] {
  if (expansion.kind === 'malformed') return 'variable';
  const runs = expansion.kind === 'variable' && expansion.nested.some((inner) => liveKind(inner) === 'command');
  return runs ? 'command' : expansion.kind;
}
