import { AGENTS, type AgentName } from '../../engine/agents/agents';
import type { CheckReport } from '../../engine/check/check-report';
import type { FixLevel } from '../../engine/check/fix';
import { printableLines } from '../../engine/text/printable';
import { findingsText } from '../check/text';
import type { Paint } from '../terminal';

interface Refused extends Pick<CheckReport, 'reported'> {
  readonly corrected?: { readonly text: string; readonly safety: FixLevel };
}

/** A longer command would crowd the agent's context, and the fixes are named anyway. */
const LONGEST_CORRECTION = 20_000;

const REFUSAL =
  'gateproof refused this command, and nothing has run. Fix it or, if it is meant as written, put ' +
  '`# gateproof: ignore RULE -- reason` on a line above it.';

const OFFERS: Readonly<Record<FixLevel, string>> = {
  safe: 'Corrected command:',
  unsafe: 'Corrected command (check that it still does what you meant):',
};

export function agentNames(): string[] {
  return Object.keys(AGENTS);
}

export function refusalText({ reported, corrected }: Refused, paint: Paint): string {
  const isOffered = corrected && corrected.text.length <= LONGEST_CORRECTION;
  const offer = isOffered ? ['', OFFERS[corrected.safety], ...printableLines(corrected.text.trimEnd())] : [];
  return [findingsText({ reported }, paint) + REFUSAL, ...offer].join('\n');
}

export function denialFor(agent: AgentName, reason: string): string {
  return `${JSON.stringify(AGENTS[agent].denial(reason))}\n`;
}

/** Absent for an agent that cannot be warned. */
export function warningFor(agent: AgentName, message: string): string | undefined {
  const warning = AGENTS[agent].warning?.(message);
  return warning && `${JSON.stringify(warning)}\n`;
}
