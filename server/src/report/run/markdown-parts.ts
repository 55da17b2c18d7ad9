import { markdownBlock, markdownCode } from '../../engine/text/markdown';
import type { Cell, Table } from '../collector/tables';

export function folded(summary: string, text: string | undefined, language?: string): string {
  return text ? `<details><summary>${summary}</summary>\n\n${markdownBlock(text, language)}\n\n</details>` : '';
}

export function table({ headings, rows }: Table): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows.map((row) => row.map(cell))].map(line).join('\n');
}

/** Only a literal holds users' text. A bar ends a cell even inside code, unless it is escaped. */
function cell({ text, tone, literal }: Cell): string {
  if (literal)
    return markdownCode(text)
      .replace(/\\(?=\|)/g, '\\ ')
      .replaceAll('|', '\\|');
  return tone === 'bad' ? `**${text}**` : text;
}
