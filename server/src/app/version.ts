export { GATE_VERSION } from '../engine/version';
