import type { CheckReport } from '../../engine/document/check-report';
import { printable } from '../../engine/text/printable';
import { defuseAnnotations } from '../terminal';
import { positioned } from './positioned';

const COMMANDS = { error: 'error', warning: 'warning', info: 'notice' } as const;

/** Workflow commands, which GitHub shows as annotations. One line each, whatever a name or message holds. */
export function githubAnnotations(report: CheckReport): string {
  const findings = positioned(report).map(({ file, finding, range }) => {
    const { line, column, endLine, endColumn } = range;
    // GitHub refuses columns on an annotation of several lines.
    const columns: Record<string, number> = line === endLine ? { col: column, endColumn } : {};
    return annotation(
      COMMANDS[finding.severity],
      { file: file.path, line, endLine, ...columns, title: finding.rule },
      finding.message,
    );
  });
  const skipped = report.skipped.map(({ path, why }) =>
    annotation('notice', { file: path, title: 'gateproof could not decide' }, `Not fully checked: ${why}.`),
  );
  return [...findings, ...skipped].join('');
}

function annotation(command: string, properties: Record<string, string | number>, message: string): string {
  const listed = Object.entries(properties).map(
    ([name, value]) => `${name}=${escapeData(String(value)).replaceAll(':', '%3A').replaceAll(',', '%2C')}`,
  );
  return `::${command} ${listed.join(',')}::${escapeData(message)}\n`;
}

function escapeData(text: string): string {
  const encoded = text.replaceAll('%', '%25').replaceAll('\r', '%0D').replaceAll('\n', '%0A');
  return defuseAnnotations(printable(encoded));
}
