export type Environment = Readonly<Record<string, string | undefined>>;

/** Replaces the values of environment variables with `[$NAME]`. */
export type Redactor = (text: string) => string;

/** A long value is also matched piece by piece, so a tail that starts inside it shows less than this much of it. */
export const LONGEST_PIECE = 128;

const SECRET_NAME =
  /TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|PRIVATE|COOKIE|(?:^|_)(?:KEY|APIKEY|PASS|PIN|AUTH|DSN)(?:_|$)/i;
// These say where a run happened, and the evidence's paths show them anyway.
const PLACE_NAME = /^(?:HOME|USERPROFILE|PWD|OLDPWD|SHELL|TMPDIR|USER|LOGNAME|_)$/;
// Shorter values are ordinary words and numbers, and replacing those would garble the text.
const SHORTEST_VALUE = 8;
const SHORTEST_SECRET = 4;
// A pattern has a size limit.
const LONGEST_WHOLE = 4096;

export function valueRedactor(environment: Environment): Redactor {
  const entries = Object.entries(environment);
  const places = new Set(entries.filter(([name]) => PLACE_NAME.test(name)).map(([, value]) => value));
  return redactorFor(entries.filter(([, value]) => !places.has(value)));
}

/** For text that must otherwise stay as it is: only variables whose names suggest a secret are replaced. */
export function secretRedactor(environment: Environment): Redactor {
  return redactorFor(Object.entries(environment).filter(([name]) => SECRET_NAME.test(name)));
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function redactorFor(variables: readonly (readonly [string, string | undefined])[]): Redactor {
  const names = new Map<string, string>();
  for (const [name, value = ''] of variables) {
    const shortest = SECRET_NAME.test(name) ? SHORTEST_SECRET : SHORTEST_VALUE;
    const spellings = [...value.split(/\r?\n/), JSON.stringify(value).slice(1, -1)];
    for (const piece of [
      ...spellings.filter(({ length }) => length <= LONGEST_WHOLE),
      ...spellings.flatMap(piecesOf),
    ]) {
      if (piece.trim().length >= shortest && !/^(?:true|false|none)$/i.test(piece)) names.set(piece, name);
    }
  }
  if (names.size === 0) return (text) => text;
  const longestFirst = [...names.keys()].sort((first, second) => second.length - first.length);
  let pattern: RegExp | undefined;
  return (text) => {
    // Most output holds no value, and searching it costs far less than compiling the pattern.
    if (!pattern && !longestFirst.some((piece) => text.includes(piece))) return text;
    pattern ??= new RegExp(longestFirst.map(escapeRegExp).join('|'), 'g');
    return text.replace(pattern, (piece) => `[$${names.get(piece)}]`);
  };
}

function piecesOf(text: string): string[] {
  const count = Math.ceil(text.length / LONGEST_PIECE);
  const length = Math.ceil(text.length / count);
  return Array.from({ length: count }, (_, index) => text.slice(index * length, (index + 1) * length));
}
