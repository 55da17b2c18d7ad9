import path from 'node:path';
import { Checker } from '../../server/src/app/check/checker';
import { LineIndex } from '../../server/src/engine/text/lines';

// No project file or baseline lies above a test's HOME.
const input = (name: string, text: string) => ({ file: path.join(process.env.HOME!, name), text });
const checker = () => new Checker({ cwd: process.env.HOME! });

/** Checks a text as the command and the editor do. Each finding also has its place and the text that it marks. */
export async function checkText(name: string, text: string) {
  const checked = await checker().check(input(name, text));
  if (!checked) throw new Error(`${name} has no rules.`);
  const lines = new LineIndex(text);
  const findings = checked.findings.map((finding) => ({
    ...finding,
    ...lines.positionOf(finding.span.start),
    marked: text.slice(finding.span.start, finding.span.end),
  }));
  return { ...checked, findings };
}

/** The errors and warnings, as `rule:line`. */
export async function reported(name: string, text: string) {
  const { findings } = await checkText(name, text);
  return findings.filter(({ severity }) => severity !== 'info').map(({ rule, line }) => `${rule}:${line}`);
}

export async function fixText(name: string, text: string, level: 'safe' | 'unsafe' = 'unsafe') {
  return (await checker().fix(input(name, text), level)).text;
}

export const lines = (...each: string[]) => `${each.join('\n')}\n`;

export const PROSE = 'Run `tool sync` first.';
export const PROSE_SCRIPT = lines('#!/bin/sh', 'cat <<EOF', PROSE, 'EOF');
export const MENDED_SCRIPT = PROSE_SCRIPT.replaceAll('`', '\\`');
