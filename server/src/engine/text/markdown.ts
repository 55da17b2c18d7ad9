import { printable, printableLines } from './printable';

// Some characters are markup only where they start a block, a link or an emoji. Elsewhere the source stays readable.
const MARKUP = /[\\`*_{}[\]()<>#!|~&$@]|:(?=\S)|\.(?<=www\.|^\s{0,8}\d{1,9}\.)|[+=-](?<=^\s{0,8}.)/gi;

/** Users' text as Markdown that renders as itself: no link, image, tag, mention or table cell comes out of it. */
export function markdownText(text: string): string {
  return printable(text).replace(MARKUP, '\\$&');
}

export function markdownCode(text: string): string {
  const fence = '`'.repeat(longestBacktickRun(text) + 1);
  const padding = /^[` ]|[` ]$/.test(text) || text === '' ? ' ' : '';
  return `${fence}${padding}${printable(text)}${padding}${fence}`;
}

export function markdownBlock(text: string, language = 'text'): string {
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1));
  return [`${fence}${language}`, ...printableLines(text.replace(/\r?\n$/, '')), fence].join('\n');
}

/** A message whose backticked parts are shown as code, and whose other parts stay text. */
export function markdownMessage(message: string): string {
  return message
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? markdownCode(part) : markdownText(part)))
    .join('');
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
