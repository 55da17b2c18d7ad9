import { isSecretName, randomParts } from './recognise';

type Span = [start: number, end: number];

const NAME = String.raw`([\w.:-]{2,80})`;
const QUOTED = String.raw`(?:"([^"\n]{4,4096})"|'([^'\n]{4,4096})')`;
const ANY = String.raw`(?:${QUOTED}|([^\s"',}|>][^\r\n,}]{3,4096}))`;
/** Each has the name as its first group, and the value in a later one. */
const PAIRS = [
  // Kubernetes, ECS and .NET give the name and the value a field each.
  String.raw`\b(?:name|key|ParameterKey)"?[:=] ?["']?${NAME}["']?,?\s{1,80}"?(?:Parameter)?value"?[:=] ?${ANY}`,
  String.raw`^ {0,40}${NAME}:\r?\n {1,42}([^\s:#'"[{-][^\s:]{3,4096})\r?$`,
  String.raw`\bdefine\( ?["']${NAME}["'], ?${QUOTED}`,
  String.raw`^[ \t]{0,8}(?:ENV|setenv|set -g?x) ${NAME} +${ANY}`,
].map((source) => new RegExp(source, 'dgim'));
const YAML_BLOCK = new RegExp(String.raw`^( {0,40})${NAME}: [|>][+-]?\r?\n((?:\1 [^\n]*\n?){1,200})`, 'dgm');
const SECRET_DATA = /^(?:data|stringData):\r?\n((?: [^\n]*\n?){1,200})/dgm;
const TABLE_HEAD = /^[\w" -]{1,40}(?:,[\w" -]{1,40}){1,60}\r?\n/;
const CELL = /(?:"(?:[^"\n]|"")*"|[^,\r\n]*)(,|\r?\n|\r|$)/g;

/** The values of secret settings whose name is not right before them. */
export function secretSettingsIn(text: string): Span[] {
  const paired = PAIRS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap((match): Span[] => {
    const span = match.indices?.slice(2).find(Boolean);
    return span && isSecretName(match[1] ?? '', randomParts(text.slice(...span)).length > 0) ? [span] : [];
  });
  const blocks = [...text.matchAll(YAML_BLOCK)].flatMap(({ 2: name = '', 3: block = '', indices }) => {
    const start = indices?.[3]?.[0] ?? 0;
    const lines = isSecretName(name, false) ? [...block.matchAll(/\S[^\r\n]*/g)] : [];
    return lines.map(({ 0: line, index }): Span => [start + index, start + index + line.length]);
  });
  return [...paired, ...blocks, ...kubernetesSecretsIn(text), ...secretColumnsIn(text)];
}

/** Every value of such a document is one, whatever its name. */
function kubernetesSecretsIn(text: string): Span[] {
  return [...text.matchAll(SECRET_DATA)].flatMap(({ 1: block = '', index, indices }) => {
    const end = text.indexOf('\n---', index);
    const document = text.slice(text.lastIndexOf('\n---', index) + 1, end < 0 ? undefined : end);
    const values = /^kind: Secret\b/m.test(document) ? [...block.matchAll(/^ +(?:[\w.-]+: +)?(\S.*)/dgm)] : [];
    const start = indices?.[1]?.[0] ?? 0;
    return values.map(({ 0: line, 1: value = '', index: at }): Span => [
      start + at + line.length - value.length,
      start + at + line.length,
    ]);
  });
}

/** In a text that is a table of comma-separated values. */
function secretColumnsIn(text: string): Span[] {
  const head = TABLE_HEAD.exec(text)?.[0] ?? '';
  const isSecret = head
    .split(',')
    .map((name) => /^"?\w+(?:[ -]\w+)?"?$/.test(name.trim()) && isSecretName(name, false));
  if (!isSecret.includes(true)) return [];
  const spans: Span[] = [];
  let column = 0;
  for (const { 0: cell, 1: ending = '', index } of text.slice(head.length).matchAll(CELL)) {
    const [start, length] = [head.length + index, cell.length - ending.length];
    // A line with no comma is no row.
    if (isSecret[column] && length > 0 && (column > 0 || ending === ',')) spans.push([start, start + length]);
    column = ending === ',' ? column + 1 : 0;
  }
  return spans;
}
