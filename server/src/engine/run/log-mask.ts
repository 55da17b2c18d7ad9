import { escapeRegExp } from '../text/matches';

const CLOCK = String.raw`(?:\d{4}-\d\d-\d\d[T ])?\d{1,2}:\d\d:\d\d(?:[.,]\d{1,9})?Z?`;
// The micro sign is given as its UTF-8 bytes, since a log is masked byte by byte.
const UNIT = String.raw`(?:[num]s|\xc2\xb5s|s|secs?|seconds?|milliseconds?|min|minutes?)`;
const DURATION = String.raw`(?:\d{1,4}m ?)?\d{1,12}(?:\.\d{1,15})? ?${UNIT}\b`;
const NAMED_DURATION = String.raw`(?<=\b(?:duration_ms|elapsed|time)(?:: ?| |="?))\d{1,12}(?:\.\d{1,15})?`;
const TIMING = new RegExp(String.raw`(?<![\w.])(?:${CLOCK}|${DURATION}|(?=\d)${NAMED_DURATION})`, 'g');

/** Masks what differs between two runs that agree: paths in the temporary folders, durations and times of day. */
export function logMasker(temporaryFolders: readonly string[]): (text: string) => string {
  const folders = temporaryFolders.map(escapeRegExp).join('|');
  const temporaryPath = new RegExp(String.raw`(?<![\w.-])(?:${folders})[/\\][^\s'"():,;]{1,4096}`, 'g');
  return (text) =>
    text
      .replace(temporaryPath, '<temporary>')
      .replace(TIMING, '<time>')
      // Runners pad a line to a fixed width, so the padding varies with the timing in it.
      .replace(/={4,}/g, '====');
}
