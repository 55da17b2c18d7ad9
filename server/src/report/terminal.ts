export { plural, printable, printableLines, shortDigest } from '../engine/text/printable';

export type Tone = 'good' | 'bad' | 'undecided' | 'quiet' | 'strong';

/** Colours a piece of our own output. Users' text goes through `printable` first. */
export type Paint = (tone: Tone, text: string) => string;

const CODES: Readonly<Record<Tone, number>> = { good: 32, bad: 31, undecided: 33, quiet: 2, strong: 1 };

export function painter(colour: boolean): Paint {
  return (tone, text) => (colour ? `\x1b[${CODES[tone]}m${text}\x1b[0m` : text);
}

/**
 * A CI runner obeys a log line that starts with `::` or holds `##[`. Breaking those up keeps a script's
 * text or a program's output from forging an annotation.
 */
export function defuseAnnotations(text: string): string {
  return text.replace(/^([^\S\n]*):(?=:)/gm, '$1: ').replace(/##(?=(?:vso)?\[)/g, '## ');
}
