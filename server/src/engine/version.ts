import { version } from '../../../package.json';

export const GATE_VERSION: string = version;
