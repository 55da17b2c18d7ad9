import { AGENTS, type AgentName } from '../../engine/agents/agents';
import type { Correction } from '../../engine/agents/correction';
import type { CheckReport } from '../../engine/check/check-report';
import { printable, printableLines } from '../../engine/text/printable';
import { findingsText } from '../check/text';
import type { Paint } from '../terminal';

interface Refused extends Pick<CheckReport, 'reported'> {
  readonly corrected?: Correction;
}

/** A longer command would crowd the agent's context, and the fixes are named anyway. */
const LONGEST_CORRECTION = 20_000;

const REFUSAL =
  'gateproof refused this command, and nothing has run. Fix it or, if it is meant as written, put ' +
  '`# gateproof: ignore RULE -- reason` on a line above it.';

const OFFER = 'Corrected command (check that it still does what you meant):';

export function agentNames(): string[] {
  return Object.keys(AGENTS);
}

export function refusalText({ reported, corrected }: Refused, paint: Paint): string {
  const isOffered = corrected && corrected.text.length <= LONGEST_CORRECTION;
  const offer = isOffered ? ['', ...leftIn(corrected), OFFER, ...printableLines(corrected.text.trimEnd())] : [];
  return [findingsText({ reported }, paint) + REFUSAL, ...offer].join('\n');
}

/** It stands above the command, so that the rest of the answer is the command alone. */
function leftIn({ left }: Correction): string[] {
  return left.length === 0
    ? []
    : ['Left to do in the command below:', ...left.map((line) => `- ${printable(line)}`), ''];
}

export function denialFor(agent: AgentName, reason: string): string {
  return `${JSON.stringify(AGENTS[agent].denial(reason))}\n`;
}

/** Absent for an agent that cannot be warned. */
export function warningFor(agent: AgentName, message: string): string | undefined {
  const warning = AGENTS[agent].warning?.(message);
  return warning && `${JSON.stringify(warning)}\n`;
}

export function noDecisionFor(agent: AgentName): string {
  const { noDecision } = AGENTS[agent];
  return noDecision ? `${JSON.stringify(noDecision)}\n` : '';
}
