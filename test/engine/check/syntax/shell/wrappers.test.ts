import { expect, test } from 'vitest';
import { withoutWrappers } from '../../../../../server/src/engine/check/syntax/shell/wrappers';

test.each([
  ['sudo -u web env A=1 timeout -k 5 30 make test', 'make test'],
  ['/usr/bin/nice -n 5 $SUDO rm -f a', 'rm -f a'],
  ['command -v sudo', 'command -v sudo'],
  ['sshpass -p secret ssh web ls', 'ssh web ls'],
  ['sudo -i', ''],
])('without its wrappers, %j is %j', (command, expected) => {
  expect(withoutWrappers(command.split(' ')).join(' ')).toBe(expected);
});
