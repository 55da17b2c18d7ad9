import { COMMANDS } from '../../protocol/names';
import type { SubjectView } from '../../protocol/panel';
import { markdownText } from '../../report/evidence/inline';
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
  return `[${markdownText(title)}](<command:${COMMANDS[command]}?${query}>)`;
}

/** The panel, and then each next step but those of the kind `without`. */
export function subjectLinks({ key, result }: SubjectView, context: ServerContext, without?: string): string[] {
  const offers = result?.offers.filter(({ action }) => action.kind !== without) ?? [];
  return [
    commandLink('Show Evidence', 'showEvidence', key, context),
    ...offers.map(({ title }) => commandLink(title, 'takeOffer', { key, title }, context)),
  ].filter((link) => link !== undefined);
}
