import { COMMANDS } from '../../protocol/names';
import type { ServerContext } from '../feature';
import { optionsOf } from './keys';

/** A Markdown link that runs one of the extension's commands. Other clients have none. */
export function commandLink(
  title: string,
  command: keyof typeof COMMANDS,
  argument: unknown,
  { client }: ServerContext,
): string | undefined {
  if (!optionsOf(client).commandLinks) return undefined;
  // The editor decodes a link's query twice, so the argument's own escapes need a second layer.
  const query = encodeURIComponent(encodeURIComponent(JSON.stringify([argument])));
  return `[${title}](<command:${COMMANDS[command]}?${query}>)`;
}

/** Links to a collector or a rehearsal in the panel. The link goes on the first line, as long hovers scroll. */
export function withPanelLink(markdown: string, key: string | undefined, context: ServerContext): string {
  return withLink(markdown, key && commandLink('Show Evidence', 'showEvidence', key, context));
}

export function withLink(markdown: string, link: string | undefined): string {
  return link ? markdown.replace(/$/m, () => ` · ${link}`) : markdown;
}
