import { differsFromDisk } from '../../app/evidence/editor';
import type { ServerContext } from '../feature';
import { fileOf } from '../workspace';

/** A test of whether a file is open with text other than that on disk. It holds until the next edit. */
export function editedFiles({ documents }: ServerContext): (file: string) => boolean {
  const open = new Map(documents.all().map((document) => [fileOf(document.uri), document]));
  const answers = new Map<string, boolean>();
  return (file) => {
    const document = open.get(file);
    if (document && !answers.has(file)) answers.set(file, differsFromDisk(file, document.getText()));
    return answers.get(file) ?? false;
  };
}
