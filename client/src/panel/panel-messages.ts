import {
  enum as oneOf,
  int,
  literal,
  nonnegative,
  object,
  positive,
  regex,
  strictObject,
  string,
  union,
} from 'zod/mini';
import type { ChangeAddress, FromPanel, OfferAddress } from '../../../server/src/protocol/panel';

const ADDRESS = { key: string(), run: oneOf(['safe', 'armed', 'probe', 'suite']), path: string() };

const OFFER = { key: string(), title: string() };
const MESSAGE = union([
  strictObject({ type: oneOf(['ready', 'refresh', 'probeAll', 'rehearseAll', 'rehearseCommand', 'cancel', 'export']) }),
  strictObject({
    type: oneOf(['openSource', 'probe', 'runGate', 'rehearse', 'forget', 'save', 'selected', 'dismiss', 'openReceipt']),
    key: string(),
  }),
  strictObject({ type: oneOf(['openArtifact', 'openDiff']), key: string(), artifact: int().check(nonnegative()) }),
  strictObject({ type: oneOf(['openChange', 'allowPath']), ...ADDRESS }),
  strictObject({ type: literal('takeOffer'), ...OFFER }),
  strictObject({ type: literal('openCause'), key: string(), path: string(), line: int().check(positive()) }),
  strictObject({ type: literal('copy'), sha256: string().check(regex(/^[0-9a-f]{64}$/)) }),
]);

/** The page shows text from the workspace, so what it sends is believed only when it has exactly a known shape. */
export function parsePanelMessage(message: unknown): FromPanel | undefined {
  return MESSAGE.safeParse(message).data;
}

/** The argument of a link in a hover, or of a message. */
export function parseChangeAddress(argument: unknown): ChangeAddress | undefined {
  return object(ADDRESS).safeParse(argument).data;
}

export function parseOfferAddress(argument: unknown): OfferAddress | undefined {
  return object(OFFER).safeParse(argument).data;
}
