import { expect, test } from 'vitest';
import { fixText, lines, reported } from '../../../../support/check';

const STEPS = ['apt-get update', 'apt-get install -y jq', 'EOF'];

test.each([
  [['RUN <<EOF'], ['heredoc/masked-failure:2']],
  [['RUN --mount=type=cache,target=/var/cache bash <<EOF'], ['heredoc/masked-failure:2']],
  [['RUN <<EOF', '#!/bin/bash'], ['heredoc/masked-failure:2']],
  [['RUN <<EOF', '#!/bin/bash -e'], []],
  [['RUN <<EOF bash -ex'], []],
  [['SHELL ["/bin/bash", "-euo", "pipefail", "-c"]', 'RUN <<EOF'], []],
  [['RUN cat > /install.sh <<EOF'], []],
])('in a Dockerfile, %j gives %j', async (head, expected) => {
  expect(await reported('Dockerfile', lines('FROM debian', ...head, ...STEPS))).toEqual(expected);
});

test("the fix goes below the body's shebang", async () => {
  const dockerfile = (...added) => lines('FROM debian', 'RUN <<EOF', '#!/bin/bash', ...added, ...STEPS);
  expect(await fixText('Dockerfile', dockerfile(), 'unsafe')).toBe(dockerfile('set -e'));
});
