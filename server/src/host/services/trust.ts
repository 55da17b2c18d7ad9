import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { resolveLinks, statIfPresent } from '../files/paths';

/** A client that finds one of these unset may bring its own list, so each is set. */
const ALWAYS_SET = [
  'SSL_CERT_FILE',
  'CURL_CA_BUNDLE',
  'REQUESTS_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'AWS_CA_BUNDLE',
  'CARGO_HTTP_CAINFO',
  'HTTPLIB2_CA_CERTS',
  'CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE',
];
/** These add to a client's own list. */
const ADDING = ['NODE_EXTRA_CA_CERTS', 'DENO_CERT'];
const OTHERS = ['PGSSLROOTCERT', 'PIP_CERT', 'NIX_SSL_CERT_FILE', 'npm_config_cafile'];
const SYSTEM_FILES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The files of authorities that the user's own settings trust, by their real paths, with their text. */
export function trustedFiles(env: NodeJS.ProcessEnv, cwd: string): Map<string, string> {
  const named = [...ALWAYS_SET, ...ADDING, ...OTHERS].flatMap((name) => env[name] || []);
  const all = [...SYSTEM_FILES, ...named, `${env['HOME']}/.postgresql/root.crt`];
  const real = new Set(all.map((file) => resolveLinks(path.resolve(cwd, file))));
  return new Map(
    [...real].map((file) => [file, textOf(file)] as const).filter(([, text]) => text.includes('-----BEGIN')),
  );
}

/** `everything` is the path of all that the user trusts with our authority, and `ours` of our authority alone. */
export function trustVariables(env: NodeJS.ProcessEnv, everything: string, ours: string): NodeJS.ProcessEnv {
  const unset = (names: readonly string[], file: string): [string, string][] =>
    names.flatMap((name) => (env[name] ? [] : [[name, file]]));
  return Object.fromEntries([...unset(ALWAYS_SET, everything), ...unset(ADDING, ours)]);
}

/** Each once, and without any key that lay beside it. */
export function certificatesIn(texts: Iterable<string>): string[] {
  return [...new Set([...texts].flatMap((text) => text.match(CERTIFICATE) ?? []))];
}

/** OpenSSL also looks in these folders, for files that are named by a hash. */
export function trustedInFolders(env: NodeJS.ProcessEnv): string[] {
  const folders = (env['SSL_CERT_DIR'] ?? '').split(':').filter((folder) => statIfPresent(folder)?.isDirectory());
  return folders.flatMap((folder) =>
    readdirSync(folder).flatMap((name) => (/^[\da-f]{8}\.\d+$/.test(name) ? textOf(path.join(folder, name)) : [])),
  );
}

function textOf(file: string): string {
  try {
    return statIfPresent(file)?.isFile() ? readFileSync(file, 'latin1') : '';
  } catch {
    // What we cannot read, the command cannot either.
    return '';
  }
}
