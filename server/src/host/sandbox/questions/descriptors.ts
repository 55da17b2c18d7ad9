import type { SandboxFault } from '../../../engine/run/effects';
import { statIfPresent } from '../../files/paths';
import { givenDescriptors, type Descriptor } from '../../process/descriptors';
import { shellLine } from '../../process/shell-line';
import { OWN_FOLDER } from '../mounts';
import { layEmptyFile, wasRead } from './input';

/**
 * A descriptor of our caller's leads to the real machine, so it is never passed in. A file that is open for reading
 * is opened anew. For the others the command gets an empty file, which tells afterwards how it was used.
 */
export class DescriptorWatch {
  /** By descriptor, in a shell's words. */
  readonly redirections = new Map<number, string>();
  private readonly replaced: Descriptor[] = [];

  /** `own` is where we reach the sandbox's own folder. */
  constructor(private readonly own: string) {
    for (const given of givenDescriptors()) {
      const { number, access, file, position, sameAs } = given;
      if (sameAs !== undefined) this.redirections.set(number, `${number}>&${sameAs}`);
      else if (file && access === 'read' && position === 0)
        this.redirections.set(number, `${number}<${shellLine([file])}`);
      else {
        layEmptyFile(`${own}/${number}`);
        this.redirections.set(number, `${number}<>${OWN_FOLDER}/${number}`);
        this.replaced.push(given);
      }
    }
  }

  readonly compare = (): SandboxFault[] =>
    this.replaced.flatMap(({ number, access, file, target }) => {
      const fault = (verb: string): SandboxFault => ({
        code: 'EBADF',
        detail: `It ${verb} descriptor ${number} (${target}), which the sandbox does not pass in.`,
      });
      const place = `${this.own}/${number}`;
      if (access !== 'write' && wasRead(place)) return fault('read');
      if (!statIfPresent(place)?.size) return [];
      // What goes to a pipe or a terminal is output.
      return file
        ? { ...fault('wrote to'), unlessHarmless: file }
        : target.startsWith('socket:')
          ? fault('wrote to')
          : [];
    });
}
