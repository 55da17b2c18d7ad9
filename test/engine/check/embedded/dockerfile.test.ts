import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellInDockerfile } from '../../../../server/src/engine/check/embedded/dockerfile';
import { checkText, fixText, lines, PROSE, reported } from '../../../support/check';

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

const MASKED = 'RUN pytest | tee log';
const PIPEFAIL = 'SHELL ["bash", "-o", "pipefail", "-c"]';

test.each([
  ['a plain line', [MASKED], 1],
  ['a stage that inherits pipefail twice over', ['FROM a AS Base', PIPEFAIL, 'FROM base AS b', 'FROM b', MASKED], 0],
  ['a stage that is named by an argument', ['ARG B=base', 'FROM a AS base', PIPEFAIL, 'FROM ${B}', MASKED], 0],
  ['a stage from another image', ['FROM a AS base', PIPEFAIL, 'FROM c', MASKED], 1],
  ['a Windows image', ['FROM windows/servercore', MASKED], 0],
  ['the list form, which starts no shell', ['RUN ["pytest", "|", "tee"]'], 0],
  ['a shebang, which replaces SHELL', [PIPEFAIL, 'RUN <<EOF', '#!/bin/sh', 'pytest | tee log', 'EOF'], 1],
])('a masked test run in %s', async (_name, rest, count) => {
  expect(await reported('Dockerfile', dockerfile(...rest))).toHaveLength(count);
});

test.each([
  ['printf "a\\n\\t"', 'lost-backslash', 'printf "a\\\\n\\\\t"'],
  ['exec server \\\n  --port 80', 'lost-backslash', 'exec server \\\\\n  --port 80'],
  ['echo $$ > pid', 'lost-variable', 'echo \\$\\$ > pid'],
  ['echo ${PATH:0:3}', 'bad-substitution', 'echo \\${PATH:0:3}'],
  ['echo ${#PATH}', 'bad-substitution', 'echo \\${#PATH}'],
  ['echo ${{ a }}', 'bad-substitution', 'echo \\${{ a }}'],
  ['echo \\$a \\\\n ${PATH:-a} ${PATH%/*} ${PATH//a/b} ${HOME:-${PATH}} $(id)', undefined, undefined],
])('BuildKit reads %j in a COPY', async (body, rule, mended) => {
  const copy = (opener: string, text: string) => dockerfile(`COPY ${opener} /a`, text, 'EOF');
  for (const opener of ['<<EOF', '<<\\EOF']) {
    expect(await reported('Dockerfile', copy(opener, body))).toEqual(rule ? [`heredoc/${rule}:3`] : []);
    expect(await fixText('Dockerfile', copy(opener, body))).toBe(copy(opener, mended ?? body));
  }
  expect(await reported('Dockerfile', copy("<<'EOF'", body))).toEqual([]);
});

test('CRLF is noted where a shell gets it, and never hides a terminator', async () => {
  const notes = async (text: string) =>
    (await checkText('Dockerfile', text)).findings.map(({ rule, line }) => [rule, line]);
  const crlf = (...rest: string[]) => dockerfile(...rest).replaceAll('\n', '\r\n');
  expect(await notes(crlf('RUN <<EOF', 'make', 'EOF'))).toEqual([['meta/crlf-line-ends', 2]]);
  expect(await notes(crlf('RUN make'))).toEqual([]);
  expect(await notes(dockerfile('RUN cat <<EOF', 'text', 'EOF\r'))).toEqual([]);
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

test('a body that is copied under both kinds of delimiter shows the difference on purpose', async () => {
  const copy = (delimiter: string) => `COPY <<${delimiter} /a\nname=b\necho $name\nEOF\n`;
  expect(await reported('Dockerfile', `FROM alpine\n${copy('EOF')}`)).toEqual(['heredoc/lost-variable:4']);
  expect(await reported('Dockerfile', `FROM alpine\n${copy('EOF')}${copy('"EOF"')}`)).toEqual([]);
  const other = 'ADD <<EOF /b\ntry_files $uri =404;\nEOF\n';
  expect(await reported('Dockerfile', `FROM alpine\n${other}${copy('EOF')}${copy('"EOF"')}`)).toEqual([]);
  const plain = `${copy('EOF')}${copy('"EOF"')}`.replaceAll('$', '');
  expect(await reported('Dockerfile', `FROM alpine\n${other}${plain}`)).toEqual(['heredoc/lost-variable:3']);
});
