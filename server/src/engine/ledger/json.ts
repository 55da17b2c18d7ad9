import { decodeText } from '../text/encoding';

/** `undefined` for whatever is not JSON. A byte order mark, which an editor may have added, is fine. */
export function parseJson(content: Uint8Array | string): unknown {
  try {
    return JSON.parse(typeof content === 'string' ? content : decodeText(content).text);
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function storedJson(value: object): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}
