import type { CollectorFacts } from '../../analysis/collector/facts';
import type { Rule } from '../rule';
import { flagNeverRead } from './flag-never-read';
import { markerMissing } from './marker-missing';
import { markerNotInCode } from './marker-not-in-code';
import { noAssignment } from './no-assignment';
import { secondRoute } from './second-route';
import { writeBeforeGuard } from './write-before-guard';

export const collectorRules: readonly Rule<CollectorFacts>[] = [
  markerMissing,
  markerNotInCode,
  noAssignment,
  flagNeverRead,
  writeBeforeGuard,
  secondRoute,
];
