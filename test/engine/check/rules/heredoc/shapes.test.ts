import { expect, test } from 'vitest';
import { reported } from '../../../../support/heredocs';
import { SHAPES } from './shapes';

test.each(SHAPES)('$rule: $title', ({ text, expected, typedByAgent }) => {
  expect(reported(text, { typedByAgent })).toEqual(expected);
});
