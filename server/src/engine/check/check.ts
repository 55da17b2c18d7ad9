import { mayRunTests } from './analysis/exit-codes/runners';
import type { ProjectConfig } from '../config/schema';
import { suppressionComment } from '../config/suppressions';
import type { ShellBlock } from './embedded/block';
import { checkGateUse } from './rules/gate';
import { crlfLineEnds } from './rules/meta/crlf-line-ends';
import { utf16Script } from './rules/meta/utf16-script';
import { runRules, type CheckOutcome, type Finding } from './rules/rule';
import type { Gap } from './syntax/gap';
import type { ParsedFile } from './syntax/parsed-file';
import type { TextEdit } from '../text/edits';
import { contains, lineAround, textOf } from '../text/span';
import { checkBlock } from './check-block';
import type { Document } from './document';
import { MOST_FINDINGS, TOO_MANY_FINDINGS } from './limits';
import { locateInBlock, locateInDocument, moveFinding, type Located } from './located';
import { suppress } from './suppress';

export interface CheckOptions {
  /** Present when the file gets the collector rules. */
  readonly checkCollector?: (subject: ParsedFile) => CheckOutcome;
  readonly levels?: ProjectConfig['rules'];
  readonly honourSuppressions: boolean;
  readonly isUtf16?: boolean;
}

/** Its offsets index the text as it was given, line ends and all. */
export interface DocumentFinding extends Finding {
  /** The edit that suppresses it with this reason, where a comment can go. */
  readonly suppression: (reason: string) => TextEdit | undefined;
}

export interface DocumentOutcome extends CheckOutcome {
  readonly findings: readonly DocumentFinding[];
}

/** Runs every rule that applies. The editor and the command both come through here. */
export function checkDocument(document: Document, options: CheckOptions): DocumentOutcome {
  const { plain, script, python } = document;
  const found: Located[] = [];
  let { incomplete } = document;
  // Blocks can overlap: jobs share a `before_script`, and a nested script is also a string of the one around it.
  const reportedBy = new Map<string, CheckOutcome>();
  // The gate rules follow some nested scripts themselves, and then mark the whole command.
  const aboutGates: Finding[] = [];
  const isWithinGateFinding = ({ rule, span }: Finding): boolean =>
    aboutGates.some((earlier) => earlier.rule === rule && contains(earlier.span, span.start));
  const add = (outcome: CheckOutcome, block?: ShellBlock): void => {
    for (const finding of outcome.findings) {
      if (found.length === MOST_FINDINGS) {
        incomplete ??= { offset: 0, why: TOO_MANY_FINDINGS };
        return;
      }
      const located = block ? locateInBlock(document, block, finding) : locateInDocument(document, finding);
      const key = `${located.rule} ${located.span.start}`;
      if ((reportedBy.get(key) ?? outcome) !== outcome || (block?.layer && isWithinGateFinding(located))) continue;
      reportedBy.set(key, outcome);
      if (located.rule.startsWith('gate/')) aboutGates.push(located);
      found.push(located);
    }
    incomplete ??= outcome.incomplete && moveGap(outcome.incomplete, block?.map);
  };

  for (const block of document.blocks) add(checkBlock(block), block);
  if (python && mayRunTests(python)) add(checkGateUse(python));
  const whole = script?.source ?? python;
  if (whole && options.checkCollector) add(options.checkCollector(whole), script);
  if (document.isCrlf) add({ findings: runRules([crlfLineEnds], { text: plain.text, start: crlfShell(document) }) });
  if (options.isUtf16) add({ findings: runRules([utf16Script], { text: plain.text, isUtf16Script: !!script }) });

  const levelOf = (rule: string) => options.levels?.[rule];
  const hasRun = (rule: string): boolean => !incomplete && levelOf(rule) !== 'off';
  const hasDirectives = options.honourSuppressions && plain.text.includes('gateproof:');
  const findings = (hasDirectives ? suppress(document, found, hasRun) : found).flatMap((finding) => {
    const level = levelOf(finding.rule);
    if (level === 'off') return [];
    // A rule's own `info` marks a case that looks deliberate, which no setting should turn into a failure.
    const looksDeliberate = finding.severity === 'info' && !finding.rule.startsWith('meta/');
    return [asGiven(document, { ...finding, severity: looksDeliberate ? 'info' : (level ?? finding.severity) })];
  });
  return {
    findings: findings.sort((first, second) => first.span.start - second.span.start),
    incomplete: incomplete && moveGap(incomplete, plain),
  };
}

/** Where a shell first gets the file's carriage returns. YAML drops them; Docker keeps those of a heredoc. */
function crlfShell({ script, blocks }: Document): number | undefined {
  if (script) return 0;
  const block = blocks.find(
    ({ source }) =>
      source.host.startsWith('dockerfile') &&
      (source.isRunBody === true || /\n\t*#!|\b(?:ba)?sh [^\n<]{0,80}<</.test(source.text)),
  );
  return block?.holderOf(0)?.offset;
}

function asGiven({ plain, isCrlf }: Document, finding: Located): DocumentFinding {
  const moveEdit = (edit: TextEdit): TextEdit => ({
    ...plain.toHost(edit),
    text: isCrlf ? edit.text.replaceAll('\n', '\r\n') : edit.text,
  });
  const suppression = (reason: string): TextEdit | undefined => {
    const lineStart = finding.rule.startsWith('meta/') ? undefined : finding.commentLine();
    if (lineStart === undefined) return undefined;
    const line = lineAround(plain.text, lineStart);
    const content = textOf(plain.text, line);
    const comment = suppressionComment(finding.rule, reason);
    if (content.startsWith('#!')) return moveEdit({ start: line.end, end: line.end, text: `\n${comment}` });
    const indent = content.slice(0, content.length - content.trimStart().length);
    return moveEdit({ start: lineStart, end: lineStart, text: `${indent}${comment}\n` });
  };
  return { ...moveFinding(finding, (span) => plain.toHost(span), moveEdit), suppression };
}

function moveGap({ offset, why }: Gap, map: ShellBlock['map'] | undefined): Gap {
  return { offset: map?.toHost({ start: offset, end: offset }).start ?? offset, why };
}
