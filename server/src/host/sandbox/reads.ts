import path from 'node:path';
import { openedPath, OPENING_CALLS, stringsIn, type CallReader } from './strace';

/** Most of what a run opens is installed software, or what was built from it. */
const SOFTWARE =
  /^\/(?:usr\/(?:local\/)?(?:s?bin|lib\w*|share|include)|lib\w*|proc|sys|dev(?!\/shm))\/|^\/etc\/locale|\/(?:node_modules|site-packages|lib\/python[\d.]+|\.git\/(?!config$)[^/]+|go-build\d*|pkg\/mod|\.rustup|registry\/src)(?:\/|$)|\.(?:pyc|go|rs|o|so(?:[\d.]*|\.cache))$/;

/** Names each file that a run opens for reading, once. A link is named too, since its name may say more. */
export function watchReads(reader: CallReader, onRead: (file: string) => void): void {
  const seen = new Set<string>();
  reader.on(OPENING_CALLS, (call) => {
    const file = /O_DIRECTORY|O_WRONLY/.test(call.args) ? undefined : openedPath(call);
    if (file === undefined || seen.has(file) || SOFTWARE.test(file)) return;
    seen.add(file);
    onRead(file);
    const [given = file] = stringsIn(call.args);
    if (path.basename(given) !== path.basename(file)) onRead(path.resolve(call.cwd, given));
  });
}
