import { privateKeysIn } from './private-keys';
import { isScrambled, isSecretName, mayNameSecret, randomParts } from './recognise';
import { secretSettingsIn } from './settings';
import { knownTokensIn } from './token-rules';

/** In source code and in a test log, what follows `token =` is mostly a variable's name or a test's. */
export type TextKind = 'data' | 'code';

const VALUE = String.raw`(?:\\?"([^"\n]{1,4096}?)\\?"|'([^'\n]{1,4096})'|([^\s"'][^\s"',;()]{0,4096}))`;
const ASSIGNMENT = new RegExp(
  String.raw`(?<![\w.-])([\w.-]{2,80})(?:\\?["']?\]?(?:: ?str(?:ing)?)?[ \t]{0,8}(?::?=>?|:-|:(?=[ \t"'\\]))|["'],|>(?=[^<\n]{1,200}</))[ \t]{0,8}(?=${VALUE})`,
  'g',
);
const OPTION = new RegExp(String.raw`(?<![\w-])--([\w-]{2,80})[ \t]+(?!-)(?=${VALUE})`, 'g');
/** Each has the secret as its first group. */
const AFTER_A_LEAD = [
  /:\/\/[^\s:/@]{0,200}:([^\s/]{1,400})(?=@)/dg,
  /\b(?:Bearer|[Aa]uthorization\W{1,6}(?:Basic|[Tt]oken)) ([\w.~+/=-]{8,4096})/dg,
  /\b(?:mysql|mariadb)[\w-]{0,20}\b[^\n;|&]{0,400}? -p["']?([^\s"']{1,200})/dg,
  /\b(?:sshpass|mongo\w{0,10}|(?:docker|podman|az|oc) login)\b[^\n;|&]{0,400}? -p ?["']?([^\s"']{1,200})/dg,
  /(?<![\w:/])\w{1,80}:([^\s/@]{1,400})@(?:tcp|unix)\(/dg,
  // As in `.netrc`, `.msmtprc` and `.pgpass`.
  /\b(?:machine \S{1,200}\s{1,9}login|user) \S{1,200}(?:(?<=login \S+) |\r?\n[ \t]{0,8})password ([^\s"]{1,200})/dg,
  /^[\w.*-]{1,200}:(?:\d{4,5}|\*):[\w*-]{1,64}:[\w*.@-]{1,64}:(\S[^\r\n]{0,200})/dgm,
  // A connection string of ODBC or .NET.
  /=[^;\n]{1,200}; ?(?:pwd|password)=([^;\s"']{1,200})/dgi,
  /\bredis-cli\b[^\n;|&]{0,400}? -a ["']?([^\s"']{1,200})/dg,
  /\b(?:create|alter) (?:role|user)\s[^\n;]{0,200}?\bpassword\s{1,8}\\?'([^'\\\n]{1,200})/dgi,
  /(?:\bset |--|^)(?:requirepass|masterauth) ["']?([^\s"']{1,200})/dgim,
  /\bidentified (?:with \w{1,40} )?by \\?'([^'\\\n]{1,200})/dgi,
  / -pass(?:in|out|word)? ["']?pass:([^\s"']{1,200})/dg,
  /\bhttps?:\/\/([\w-]{20,400})(?=@)/dg,
  /\bacl setuser\b[^\n;|&]{0,400}? ["'\\]>([^\s"']{1,200})/dgi,
  /\bcurl\b[^\n;|&]{0,400}? (?:-[a-zA-Z]{0,8}u ?|--user[ =])["']?[^\s:]{0,200}:([^\s"']{1,200})/dg,
  /\blftp\b[^\n;|&]{0,400}? (?:-u ?|--user[ =])["']?[^\s,]{1,200},["']?([^\s"']{1,200})/dg,
  /\bldap[a-z]{3,8}\b[^\n;|&]{0,400}? -w ?["']?([^\s"']{1,200})/dg,
  /\b(?:echo|printf) ["']?[\w.${}-]{1,64}:([^\s"']{1,200}?)(?:\\n)?["']? ?\| ?(?:sudo )?chpasswd\b/dg,
  /\bchpasswd\b[^\n;|&<]{0,40}<<< ?["']?[\w.${}-]{1,64}:([^\s"']{1,200})/dg,
];
/** Places where a scrambled value is a secret, whatever the program calls it. */
const IF_SCRAMBLED = [
  /(?<=\s)--?[a-zA-Z][\w-]{0,40}[ =]["']?(?:[\w.@-]{1,64}:)?([\w!#%&*^+?@-]{10,200})(?=["'\s;]|$)/dg,
  /(?:login|auth|connect)\w{0,20}[ =]{0,3}\(\s?["'][^"'\n]{1,80}["'], ?["']([^"'\s]{10,200})["']/dgi,
];
/** A webhook's token is part of its path. */
const IN_PATH = /(?:\bhttps?:\/\/|\b(?:GET|HEAD|POST|PUT|PATCH|DELETE) \/)[^\s"']{1,2000}/g;
const NO_SECRET = /^(?:[$[{<=]|(?:true|false|null|none|yes|no)$)/i;
const FILE_NAME = /\.(?:txt|json|ya?ml|pem|log|csv|py|[cm]?[jt]s|sh|go|rs)$/;
const SHORTEST_VALUE = 4;

export type Found = readonly [start: number, end: number];

/** Where a text holds a secret that its shape or its neighbours give away. */
export function secretsIn(text: string, kind: TextKind): Found[] {
  const scrambled = IF_SCRAMBLED.flatMap((pattern) => groupsOf(text, pattern)).filter((found) =>
    isScrambled(text.slice(...found)),
  );
  return [...namedSecretsIn(text, kind), ...knownTokensIn(text), ...scrambled, ...tokensInPaths(text)];
}

/** Those that the text itself calls a secret. */
export function namedSecretsIn(text: string, kind: TextKind): Found[] {
  const led = AFTER_A_LEAD.flatMap((pattern) => groupsOf(text, pattern));
  const named = mayNameSecret(text)
    ? [...[ASSIGNMENT, OPTION].flatMap((each) => namedValues(text, each, kind)), ...secretSettingsIn(text)]
    : [];
  return [...led, ...privateKeysIn(text), ...named].filter((found) => !NO_SECRET.test(text.slice(...found)));
}

export function isSecretOption(word: string): boolean {
  return /^--[\w-]+$/.test(word) && !/^--no-|-stdin$/.test(word) && isSecretName(word, /^--p(?:ass|wd?)$/.test(word));
}

function namedValues(text: string, pattern: RegExp, kind: TextKind): Found[] {
  return [...text.matchAll(pattern)].flatMap(
    ({ 0: lead, 1: name = '', 2: double, 3: single, 4: bare = '', index }): Found[] => {
      if (!mayNameSecret(name) || FILE_NAME.test(name)) return [];
      const isInUrl = /[?&]/.test(text.charAt(index - 1));
      const value = double ?? single ?? bare.replace(isInUrl ? /&.*/ : text[index - 1] === '{' ? /}.*/ : /<\/.*/, '');
      const isRandom = randomParts(value).length > 0;
      const isSecret = pattern === OPTION ? isSecretOption(`--${name}`) : isSecretName(name, isInUrl || isRandom);
      // In a list, the next item is only a value if it looks like one.
      const needsProof = lead.includes(',') || (kind === 'code' && bare !== '' && !/^[A-Z\d_]+=$/.test(lead));
      if (!isSecret || value.length < SHORTEST_VALUE || (needsProof && !isRandom)) return [];
      const start = index + lead.length + (bare === '' ? (text[index + lead.length] === '\\' ? 2 : 1) : 0);
      return [[start, start + value.length]];
    },
  );
}

/** An object's id is shorter, or has letters of one case. */
function tokensInPaths(text: string): Found[] {
  return [...text.matchAll(IN_PATH)].flatMap(({ 0: address, index }) =>
    [...address.matchAll(/(?<=[/:])[\w-]{24,}/g)].flatMap(({ 0: part, index: at }): Found[] => {
      const isToken = /[a-z]/.test(part) && /[A-Z]/.test(part) && randomParts(part).join('').length * 2 > part.length;
      return isToken ? [[index + at, index + at + part.length]] : [];
    }),
  );
}

function groupsOf(text: string, pattern: RegExp): Found[] {
  // `matchAll` copies the pattern, which costs more than searching a short text.
  if (text.search(pattern) < 0) return [];
  return [...text.matchAll(pattern)].flatMap(({ indices }) => (indices?.[1] ? [indices[1]] : []));
}
