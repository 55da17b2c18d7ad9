import type { LegName } from '../engine/collector/evidence';

/** The extension's commands. The server puts some of them in CodeLenses and hovers. */
export const COMMANDS = {
  probe: 'gateproof.probe',
  probeAll: 'gateproof.probeAll',
  runGate: 'gateproof.runGate',
  showEvidence: 'gateproof.showEvidence',
  checkWorkspace: 'gateproof.checkWorkspace',
  classifyLog: 'gateproof.classifyLog',
  verifyFix: 'gateproof.verifyFix',
  regradeLedger: 'gateproof.regradeLedger',
  exportEvidence: 'gateproof.exportEvidence',
  doctor: 'gateproof.doctor',
  showReceipt: 'gateproof.showReceipt',
  openExamples: 'gateproof.openExamples',
  forgetAnswers: 'gateproof.forgetAnswers',
  restartServer: 'gateproof.restartServer',
  forgetEvidence: 'gateproof.forgetEvidence',
  rehearse: 'gateproof.rehearse',
  rehearseCommand: 'gateproof.rehearseCommand',
  rehearseAll: 'gateproof.rehearseAll',
  showChange: 'gateproof.showChange',
  allowPath: 'gateproof.allowPath',
  takeOffer: 'gateproof.takeOffer',
  saveSubject: 'gateproof.saveSubject',
  dismissChanges: 'gateproof.dismissChanges',
} as const;

/** The extension's settings, in the section `gateproof`, with their defaults. */
export const SETTINGS = {
  pythonInterpreter: '',
  probeMode: 'auto' as 'auto' | 'sandbox' | 'sentinel',
  gateRepeat: 1,
  signEvidence: false,
  signingKey: '',
};

/** The probe's runs in order, as people read them. A client cannot import the engine's. */
export const LEG_LABELS: Readonly<Record<LegName, string>> = {
  bare: 'No flags',
  'explicit-live': 'Live path',
  'explicit-live-symlink': 'Via a link',
  'explicit-live-dotdot': 'Via ../',
  'out-elsewhere': 'Other path',
  control: 'Deploy flag',
};
