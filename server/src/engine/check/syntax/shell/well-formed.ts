import { readHeredocs } from './heredocs/read';
import { walk } from './heredocs/walk';
import { oncePerSource } from './source';

/** Whether a text is whole shell, as opposed to an excerpt or a sketch with placeholders. */
export const isWellFormed = oncePerSource((source) => {
  const { heredocs, stretches } = readHeredocs(source);
  const missed = heredocs.flatMap(({ ending }) => (ending.kind === 'missed' ? [ending] : []));
  // An indented terminator is a fault of its own, and explains the syntax errors that follow it.
  if (missed.length > 0) return missed.every(({ nearMiss }) => nearMiss?.flaw === 'blanks');
  let hasErrors = false;
  for (const stretch of stretches) {
    walk(
      stretch.tree(),
      { frame: stretch.frame, setting: {} },
      { enter: (node) => !(hasErrors ||= node.type === 'Script' && 'errors' in node && Boolean(node.errors)) },
    );
  }
  return !hasErrors;
});
