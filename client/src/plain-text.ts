const ZERO_WIDTH_SPACE = '\u200b';
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/**
 * Users' text for a notification, a prompt or a label. These take no Markdown, but they turn `[a](b)` into a
 * link, which can run a command, and `$(a)` into an icon. Neither has an escape that works everywhere.
 */
export function plainLine(text: string): string {
  return plainLines(text)
    .replaceAll('\n', ' ')
    .replace(/([\]$])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

/** A program's output for a terminal or a tooltip, without the characters that would drive it. */
export function plainLines(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(CONTROLS, '\ufffd');
}
