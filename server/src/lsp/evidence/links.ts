import { COMMANDS } from '../../protocol/names';
import type { ServerContext } from '../feature';
import { uriOf } from '../workspace';
import { optionsOf } from './keys';

/** Ends a hover with a link to the collector in the panel, for a client that has one. */
export function withPanelLink(markdown: string, collector: string | undefined, { client }: ServerContext): string {
  if (collector === undefined || !optionsOf(client).commandLinks) return markdown;
  // The editor decodes a link's query twice, so the URI's own escapes need a second layer.
  const query = encodeURIComponent(encodeURIComponent(JSON.stringify([uriOf(collector)])));
  return `${markdown}\n\n[Show Evidence](<command:${COMMANDS.showEvidence}?${query}>)`;
}
