const SECRET_WORD = /(?:token|secret|passw(?:or)?d|passphrase|credentials?|cookie|apikey|webhook|^psk)$/;
/** Alone, these are everyday words in a log or a settings file. */
const SHORT_SECRET_WORD = /^(?:key|pass|pwd|pw|pin|auth|salt|private|sig|signature|authorization)$/;
/** A key of these kinds finds data, and opens nothing. */
const DATA_KEY = /(?:^| )(?:sort|partition|foreign|unique|lookup|group|join|cache|object|public) key$/;
/** A name that ends so tells where a secret is, or something public. */
const PUBLIC_ENDING =
  /^(?:file|path|dir|home|sock|id|name|user|host|hostname|port|type|method|mode|ttl|timeout|length|sha|commit|rev|ref|hash|version|branch|image)$/;
/** One that ends so tells how a secret is got or how long it lasts, though its value may still hold one. */
const DESCRIBING_ENDING = /^(?:ur[li]|endpoint|source|process|helper|provider|policy|expiry|expires|expiration|at|in)$/;

const LETTERS_AND_DIGITS = /[A-Za-z\d]{10,}/g;
/** Words, in camel case or not, and then perhaps a number or a time. */
const READABLE = /^(?:[a-z]{1,23}|[A-Z]{1,23})?(?:[A-Z][a-z]{2,23}){0,12}\d*(?:[A-Za-z]\d*Z?)?$/;
/** A number, time or version; a path, address or host; or a list of values. */
const ORDINARY =
  /^(?:v?[\d.:,+_TZ-]+|(?:~|\.{0,2})\/[\w.-]+\/[\w./-]*|\w+:\/\/.*|(?:[\w.+-]+@|(?:[\w.-]+\/)+)?[a-z\d_-]+(?:\.[a-z\d_-]+)*\.[a-z]{2,8}(?::\d+)?|[$[{<].*)$/;
const LONGEST_ORDINARY = 500;

/** A quick test, before the names in a text are looked at one by one. */
export function mayNameSecret(text: string): boolean {
  return /token|secret|pass|pw|psk|credential|cookie|key|webhook|pin|auth|salt|private|sig/i.test(text);
}

/** `isVariable` is false for a name in free text, where `key: 3` and `PASS: TestTotal` are common. */
export function isSecretName(name: string, isVariable: boolean): boolean {
  const parts = partsOf(name);
  if (isPublicName(name) || DESCRIBING_ENDING.test(parts.at(-1) ?? '')) return false;
  const isShort = (part: string): boolean => SHORT_SECRET_WORD.test(part);
  const hasShort = (parts.length > 1 && isShort(parts.at(-1) ?? '')) || (isVariable && parts.some(isShort));
  return parts.some((part) => SECRET_WORD.test(part)) || (hasShort && !DATA_KEY.test(parts.join(' ')));
}

export function isPublicName(name: string): boolean {
  return /^(?:(?:OLD)?PWD|_)$/.test(name) || PUBLIC_ENDING.test(partsOf(name).at(-1) ?? '');
}

/** The stretches that no person would write: whatever they are called, they may be a secret. */
export function randomParts(text: string): string[] {
  return (text.match(LETTERS_AND_DIGITS) ?? []).filter((part) => part.length > 200 || !READABLE.test(part));
}

/** Capitals, small letters and digits change as often as in no name, id or digest that people or programs use. */
export function isScrambled(value: string): boolean {
  const runs = value.match(/[A-Z]?[a-z]+|[A-Z]|\d+/g) ?? [];
  const isMixed = [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(value));
  return isMixed && value.length >= 10 && runs.length * 2 >= value.length && !/^test/i.test(value);
}

export function isOrdinary(value: string): boolean {
  return value.length <= LONGEST_ORDINARY && ORDINARY.test(value);
}

/** Enough for a value that is called a secret: it is more than words. */
export function looksLikePassword(value: string): boolean {
  return /^\S{8,}$/.test(value) && /[a-z]/i.test(value) && /[\d!#%&*^+?@]/.test(value) && !isOrdinary(value);
}

/** Enough for a value with any name, which `eu-central-1` is not. */
export function looksGenerated(value: string): boolean {
  const isMixed = [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(value)) && /[!#%&*^+?@]/.test(value);
  return looksLikePassword(value) && (isMixed || randomParts(value).length > 0);
}

function partsOf(name: string): string[] {
  return (
    name
      .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  );
}
