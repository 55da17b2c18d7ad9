import { storedJson } from '../ledger/json';
import { sha256 } from '../text/digest';
import { shortDigest } from '../text/printable';
import { listed } from './test-ids';

/** Versions by name: `python` and `node` for runtimes, `python:pytest` and `node:jest` for packages. */
export type Fingerprint = Readonly<Record<string, string>>;

const MANIFEST =
  /^(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|.{0,99}\.lock|.{0,99}(requirements|constraints).{0,99}\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|\.(python|node)-version|\.nvmrc|\.tool-versions)$/;

export function fingerprintText(fingerprint: Fingerprint): string {
  return storedJson(Object.fromEntries(Object.entries(fingerprint).sort(([a], [b]) => (a < b ? -1 : 1))));
}

/** Whether a file, by its path, can declare a dependency. */
export function isManifest(file: string): boolean {
  return MANIFEST.test(file.split('/').at(-1) ?? '') || /(^|\/)requirements\/[^/]{1,99}\.(txt|in)$/.test(file);
}

/**
 * One sentence when the environment drifted. `declarations` is the patch's diff of its manifests. Naming one changed
 * package there covers the others, since a package brings its own dependencies along.
 */
export function environmentDrift(
  parent: Fingerprint,
  patched: Fingerprint,
  declarations: string,
  recordedSha256: string | undefined,
): string | undefined {
  const found = sha256(fingerprintText(parent));
  if (recordedSha256 !== undefined && recordedSha256 !== found) {
    return `The parent's environment is ${shortDigest(found)}, not the recorded ${shortDigest(recordedSha256)}.`;
  }
  const changed = Object.keys({ ...parent, ...patched }).filter((name) => parent[name] !== patched[name]);
  const declared = new Set(normalise(declarations).split(/[^a-z\d-]/));
  const isDeclared = (name: string): boolean => declared.has(normalise(name).split(/[:/]/).at(-1) ?? '');
  if (changed.length === 0 || changed.some(isDeclared)) return undefined;
  const changes = changed.map((name) => `${name} (${parent[name] ?? 'absent'}, then ${patched[name] ?? 'absent'})`);
  return `The two environments differ, and the patch does not declare it: ${listed(changes)}.`;
}

/** Python spells one package with dashes, dots and underscores alike. */
function normalise(text: string): string {
  return text.toLowerCase().replace(/[._]/g, '-');
}
