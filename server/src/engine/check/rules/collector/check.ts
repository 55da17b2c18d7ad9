import { factsOf } from '../../analysis/collector/facts';
import type { CollectorSettings } from '../../../config/collector-settings';
import { gapIn, type ParsedFile } from '../../syntax/parsed-file';
import { runRules, type CheckOutcome } from '../rule';
import { collectorRules } from '.';

export function checkCollector(subject: ParsedFile, settings: CollectorSettings): CheckOutcome {
  const gap = gapIn(subject);
  return { findings: runRules(collectorRules, factsOf(subject, settings)), ...(gap && { incomplete: gap }) };
}
