import * as vscode from 'vscode';
import { COMMANDS } from '../../../server/src/protocol/names';
import { notify, reportingFailure } from '../notices';
import type { Services } from '../services';
import { showChange } from './changes';
import { checkWorkspace } from './check-workspace';
import { classifyLog } from './classify-log';
import { doctor } from './doctor';
import { exportEvidence, showEvidence } from './evidence';
import { dismissChanges, forgetEvidence } from './forget-evidence';
import { allowPath, saveSubject, takeOffer } from './offers';
import { openExamples } from './open-examples';
import { probe, probeAll, runGate } from './probe';
import { regradeLedger } from './regrade-ledger';
import { rehearse, rehearseAll, rehearseCommand } from './rehearse';
import { showReceipt } from './show-receipt';
import { verifyFix } from './verify-fix';

type Handler = (services: Services, argument: unknown) => unknown;

const HANDLERS: Readonly<Record<keyof typeof COMMANDS, Handler>> = {
  probe,
  probeAll,
  runGate,
  showEvidence,
  checkWorkspace,
  classifyLog,
  verifyFix,
  regradeLedger,
  exportEvidence,
  doctor,
  showReceipt,
  openExamples,
  forgetEvidence,
  rehearse,
  rehearseCommand,
  rehearseAll,
  showChange,
  allowPath,
  takeOffer,
  saveSubject,
  dismissChanges,
  forgetAnswers,
  restartServer: ({ server }) => server.restart(),
};

export function registerCommands(services: Services): void {
  for (const name of Object.keys(HANDLERS) as (keyof typeof COMMANDS)[]) {
    const handle = (argument: unknown): Promise<void> => reportingFailure(() => HANDLERS[name](services, argument));
    services.context.subscriptions.push(vscode.commands.registerCommand(COMMANDS[name], handle));
  }
}

async function forgetAnswers({ answers }: Services): Promise<void> {
  await answers.forgetAll();
  notify(
    'passed',
    'Forgot the live paths, the commands and the consent to run without a sandbox given in this workspace.',
  );
}
