// The entry of the bundle for `check` and `hook`. A helper thread starts from it too, to share its code cache.
import { HELPER_ARGUMENT } from '../app/check/helper-argument';

void (process.argv[3] === HELPER_ARGUMENT ? import('../app/check/thread-main') : import('./main'));
