import { projectFileFeature } from './check/project-file';
import { evidenceFeature } from './evidence/feature';
import type { CreateFeature } from './feature';

export const FEATURES: readonly CreateFeature[] = [projectFileFeature, evidenceFeature];
