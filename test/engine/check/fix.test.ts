import { expect, test } from 'vitest';
import { fixUntilSettled } from '../../../server/src/engine/check/fix';

/** Reports each `a` and `b`. Its first fix for `a` only adds a line above, and `b` uncovers an `a`. */
const findingsIn = (withSecondFix: boolean) => async (text: string) =>
  Array.from(text.matchAll(/[ab]/g), ({ 0: letter, index }) => {
    const span = { start: index, end: index + 1 };
    const fix = (title: string, edit: object) => ({ title, safety: 'safe', edits: [{ ...span, ...edit }] });
    const useless = fix('Guard', { end: index, text: '#\n' });
    const fixes =
      letter === 'b' ? [fix('Turn', { text: 'a' })] : [useless, ...(withSecondFix ? [fix('Drop', { text: '' })] : [])];
    return { rule: letter, severity: 'error', message: '', span, fixes } as any;
  });

test('a fix that leaves its finding standing is not kept, so a second run changes nothing either', async () => {
  expect(await fixUntilSettled('a b', 'safe', findingsIn(false))).toMatchObject({ text: 'a a', fixes: 1 });
  expect(await fixUntilSettled('a a', 'safe', findingsIn(false))).toMatchObject({ text: 'a a', fixes: 0 });
});

test('the next fix of that finding gets its turn', async () => {
  expect(await fixUntilSettled('a-b', 'safe', findingsIn(true))).toMatchObject({ text: '-', fixes: 3 });
});
