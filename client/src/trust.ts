import * as vscode from 'vscode';
import type { Trusted } from '../../server/src/protocol/requests';
import { notify } from './notices';

/** Every request that runs or signs needs what this returns. In Restricted Mode it says why, and cancels. */
export function requireTrust(): Trusted {
  if (vscode.workspace.isTrusted) return { trusted: true };
  notify('undecided', 'Gateproof runs and signs nothing in Restricted Mode. Trust this workspace first.', {
    'Manage Workspace Trust': () => vscode.commands.executeCommand('workbench.trust.manage'),
  });
  throw new vscode.CancellationError();
}
