import { kindByName } from '../engine/check/kind';
import type { RuleDoc } from '../engine/check/rules/rule';
import { markdownBlock, markdownMessage } from '../engine/text/markdown';
import type { ReasonDoc } from '../engine/reason-doc';
import type { Paint } from './terminal';

/** A rule's section of the reference page, below its heading. */
export function ruleMarkdown(rule: RuleDoc): string {
  const examples = rule.examples.flatMap(({ fileName, bad, good }) => [
    `Reported, in \`${fileName}\`:`,
    markdownBlock(withVisibleReturns(bad), fenceLanguage(fileName)),
    'Mended:',
    markdownBlock(good, fenceLanguage(fileName)),
  ]);
  return [
    `${rule.summary} Default: ${rule.severity}.`,
    ...reasoning(rule),
    ...examples,
    `**Limits.** ${rule.limits}`,
  ].join('\n\n');
}

export function ruleHover(rule: RuleDoc, message?: string): string {
  return [
    `**${rule.id}**: ${message === undefined ? rule.summary : markdownMessage(message)}`,
    ...reasoning(rule),
  ].join('\n\n');
}

export function ruleText(rule: RuleDoc, paint: Paint): string {
  return [
    `${paint('strong', rule.id)} (${rule.severity})\n${rule.summary}`,
    section('What happens', rule.happens, paint),
    section('Why it is refused', rule.why, paint),
    section('What to do', rule.remedy, paint),
    ...rule.examples.flatMap(({ fileName, bad, good }) => [
      section(`Reported, in ${fileName}`, withVisibleReturns(bad), paint),
      section('Mended', good, paint),
    ]),
    section('Limits', rule.limits, paint),
  ].join('\n\n');
}

export function reasonText(reason: ReasonDoc, givenBy: string, paint: Paint): string {
  return [
    `${paint('strong', reason.id)} (a reason of ${givenBy})\n${reason.meaning}`,
    section('Why', reason.why, paint),
    section('What to do', reason.remedy, paint),
    section('Example', reason.example, paint),
  ].join('\n\n');
}

function reasoning({ happens, why, remedy }: RuleDoc): string[] {
  return [`**What happens.** ${happens}`, `**Why it is refused.** ${why}`, `**What to do.** ${remedy}`];
}

function section(title: string, body: string, paint: Paint): string {
  return `${paint('strong', title)}\n${body.trimEnd().replace(/^(?=.)/gm, '  ')}`;
}

function withVisibleReturns(text: string): string {
  return text.replaceAll('\r', '␍');
}

function fenceLanguage(fileName: string): string {
  const language = kindByName(fileName)?.language;
  return language === undefined || language === 'shell' ? 'sh' : language;
}
