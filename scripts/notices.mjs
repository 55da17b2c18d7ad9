import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

/** The licence of every package that has code in the bundles or a file beside them. */
export function thirdPartyNotices(metafiles, copiedFiles) {
  const bundled = metafiles.flatMap(({ outputs }) =>
    Object.values(outputs).flatMap(({ inputs }) =>
      Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0),
    ),
  );
  const folders = [...bundled, ...copiedFiles].flatMap(
    (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
  );
  const notices = [...new Set(folders.map(noticeOf))].sort((first, second) => first.localeCompare(second));
  return ['gateproof bundles these libraries, each under its own licence.', ...notices].join(
    `\n\n${'='.repeat(80)}\n\n`,
  );
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(path.join(folder, file), 'utf8').trim());
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const fallback = `The package ships no licence text. It declares the ${license} licence, by ${author?.name ?? author}.`;
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [fallback])].join('\n\n');
}
