import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

const named = new Set<string>();

export function defaultKeyFile(): string {
  const chosen = process.env['XDG_CONFIG_HOME'] ?? (process.platform === 'win32' ? process.env['APPDATA'] : undefined);
  // A relative folder would put the key in whatever workspace is current.
  return keyFileIn(chosen && path.isAbsolute(chosen) ? chosen : path.join(homedir(), '.config'));
}

/** Keeps a key from every sandbox of this process, whether or not anything is signed with it. */
export function noteKeyFile(file: string): void {
  named.add(path.resolve(file));
}

/** Those that were named, and all that may be one in the default key's folder, such as a key that was retired. */
export function knownKeyFiles(): string[] {
  const folders = new Set(
    [defaultKeyFile(), keyFileIn(path.join(homedir(), '.config'))].map((key) => path.dirname(key)),
  );
  return [...named, ...[...folders].flatMap(filesIn).filter((file) => !/\.(?:pub|gitignore)$/.test(file))];
}

function keyFileIn(configuration: string): string {
  return path.join(configuration, 'gateproof', 'signing-key.pem');
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}
