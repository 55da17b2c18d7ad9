import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellInDockerfile } from '../../../server/src/engine/embedded/dockerfile';
import { checkText, fixText, lines, PROSE, reported } from '../../support/check';

const dockerfile = (...rest: string[]) => lines('FROM alpine', ...rest);

test.each([
  ['a command', dockerfile('RUN cat > motd <<EOF', PROSE, 'EOF')],
  ['a blank after the operator', dockerfile('run cat << EOF > motd', PROSE, 'EOF')],
  ['a descriptor', dockerfile('RUN cat /dev/fd/3 3<<EOF', PROSE, 'EOF')],
  [
    'flags and continued lines',
    dockerfile(
      'RUN --network=none \\',
      '  --mount=type=tmpfs,target=/t true && \\ ',
      '  # why',
      '',
      '  cat <<EOF && \\',
      '  true',
      PROSE,
      'EOF',
    ),
  ],
  ['a second heredoc', dockerfile("RUN cat <<'A' >a && cat <<B >b", PROSE, 'A', PROSE, 'B')],
  ['a heredoc inside the script', dockerfile('RUN <<-SH', '\tcat <<EOF', `\t${PROSE}`, '\tEOF', '\tSH')],
  ['a script with a shebang', dockerfile('RUN <<"SH"', '#!/usr/bin/env bash', 'cat <<EOF', PROSE, 'EOF', 'SH')],
  ['ONBUILD', dockerfile('ONBUILD RUN cat <<EOF', PROSE, 'EOF')],
  ['a << in an earlier string', dockerfile('RUN echo "use <<END here"', 'RUN cat <<EOF', PROSE, 'EOF')],
  ['CRLF', dockerfile('RUN cat <<EOF', PROSE, 'EOF').replaceAll('\n', '\r\n')],
])('finds and mends the span after %s', async (_name, text) => {
  const { findings } = await checkText('Dockerfile', text);
  const start = text.lastIndexOf('`tool sync`');
  expect(findings).toMatchObject([{ rule: 'heredoc/backtick-runs', span: { start, end: start + 11 } }]);
  expect(await fixText('Dockerfile', text)).toBe(`${text.slice(0, start)}\\\`tool sync\\\`${text.slice(start + 11)}`);
});

test.each([
  ['a Python script', ['RUN <<EOF', '#!/usr/bin/env python3', 'print(1 <<X)', 'EOF'], []],
  ['PowerShell', ['SHELL ["pwsh", "-c"]', 'RUN cat <<EOF', PROSE, 'EOF'], []],
  ['a command in COPY, which runs nothing', ['COPY <<EOF /a', `$(whoami) ${PROSE}`, 'EOF'], []],
  [
    'names from ENV and ARG',
    ['ENV port 80', 'ARG root', 'COPY --chmod=644 <<EOF /a', 'listen $port; root $root;', 'EOF'],
    [],
  ],
  ['a lost variable in ADD', ['ADD <<EOF /a.conf', 'try_files $uri =404;', 'EOF'], ['heredoc/lost-variable:3']],
  ['a quoted COPY', ['COPY <<"EOF" /a.conf', 'try_files $uri =404;', 'EOF'], []],
  ['an unclosed script', ['RUN <<EOF', '  make', '  EOF', 'USER app'], ['heredoc/unterminated:2']],
  ['an unclosed COPY', ['COPY <<EOF /a', 'text', 'EOF '], ['heredoc/unterminated:2']],
])('%s', async (_name, rest, expected) => {
  expect(await reported('build/app.Dockerfile', dockerfile(...rest))).toEqual(expected);
});

test('any jumble of instructions maps back into the file', () => {
  const piece = fc.constantFrom(
    'RUN ',
    'COPY ',
    'SHELL ',
    '<<',
    '<<-',
    'EOF',
    '\n',
    '\\\n',
    '\t',
    ' ',
    '"',
    "'",
    '#',
    '--a ',
    '\r',
  );
  const property = fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (pieces) => {
    const text = `RUN cat <<EOF ${pieces.join('')}\n`;
    for (const { source, map } of shellInDockerfile(text).blocks) {
      const { start, end } = map.toHost({ start: 0, end: source.text.length });
      expect(0 <= start && start <= end && end <= text.length).toBe(true);
    }
  });
  fc.assert(property, { seed: 11, numRuns: 2000 });
});
