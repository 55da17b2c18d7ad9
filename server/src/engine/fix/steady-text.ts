/** What differs from one run of the same test to the next. */
const VOLATILE = new RegExp(
  [
    String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`,
    String.raw`\d{4}-\d\d-\d\d(?:[T _]\d\d[:-]\d\d[:-]\d\d(?:\.\d{1,9})?)?|\d\d:\d\d:\d\d(?:\.\d{1,9})?`,
    String.raw`0x[\da-f]{6,16}|(?<![a-z\d])(?:[\da-f]{12,128}|(?=[a-f]{0,7}\d)(?=\d{0,7}[a-f])[\da-f]{8})(?![a-z\d])`,
    String.raw`\d{9,20}(?:\.\d{1,20})?|\d{1,9}\.\d{6,20}`,
    // Each side has its own checkout, and each run its own temporary folders.
    String.raw`(?<![\w.])(?:/[\w.@+-]{1,200}){1,40}(?=/)`,
  ].join('|'),
  'gi',
);

/** The text with a `*` for each UUID, time, address, hash and folder. */
export function steadyText(text: string): string {
  return text.replace(VOLATILE, '*');
}
