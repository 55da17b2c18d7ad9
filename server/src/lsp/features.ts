import { projectFileFeature } from './check/project-file';
import type { CreateFeature } from './feature';

export const FEATURES: readonly CreateFeature[] = [projectFileFeature];
