import * as vscode from 'vscode';
import { COMMANDS } from '../../../server/src/protocol/names';
import type { ReceiptView } from '../../../server/src/protocol/panel';
import { plainLine } from '../plain-text';
import type { EvidenceModel } from './model';

type Node = ReceiptView | 'quarantine';

const UNVERIFIED = { failed: 'invalid', unchecked: 'untrusted key', unsigned: 'unsigned' };
const GOOD = new vscode.ThemeIcon('pass', new vscode.ThemeColor('testing.iconPassed'));
const BAD = new vscode.ThemeIcon('error', new vscode.ThemeColor('testing.iconFailed'));
const UNDECIDED = new vscode.ThemeIcon('question', new vscode.ThemeColor('testing.iconQueued'));
const VERDICT_ICONS = new Map([
  ...['verified', 'admitted', 'passed'].map((verdict) => [verdict, GOOD] as const),
  ...['falsified', 'refused', 'failed'].map((verdict) => [verdict, BAD] as const),
]);

/** The receipts that stand, newest first, below a folder of those that a regrade retracted. */
export class ReceiptsTree implements vscode.TreeDataProvider<Node> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(
    context: vscode.ExtensionContext,
    private readonly model: EvidenceModel,
  ) {
    const view = vscode.window.createTreeView('gateproof.receipts', { treeDataProvider: this });
    context.subscriptions.push(
      this.changed,
      view,
      model.onDidChange((change) => {
        if (change.type === 'subject') return;
        const problem = change.type === 'error' ? change.message : change.view.problems[0]?.message;
        view.message = problem && plainLine(problem);
        this.changed.fire(undefined);
      }),
    );
  }

  getChildren(parent?: Node): Node[] {
    if (parent) return parent === 'quarantine' ? this.receipts(true) : [];
    return [...(this.receipts(true).length > 0 ? ['quarantine' as const] : []), ...this.receipts(false)];
  }

  getTreeItem(node: Node): vscode.TreeItem {
    if (node !== 'quarantine') return receiptItem(node);
    return {
      id: node,
      label: 'Quarantine',
      description: `${this.receipts(true).length} retracted`,
      tooltip: 'Quarantine: receipts whose verdict a regrade changed. They are kept as they were signed.',
      iconPath: new vscode.ThemeIcon('archive'),
      collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    };
  }

  private receipts(quarantined: boolean): ReceiptView[] {
    return this.model.view?.receipts.filter((receipt) => receipt.quarantined === quarantined) ?? [];
  }
}

function receiptItem(receipt: ReceiptView): vscode.TreeItem {
  const { signature, regrade } = receipt;
  const claim = receipt.why ? `${receipt.verdict} (${receipt.why})` : receipt.verdict;
  const lines = [
    receipt.subject,
    claim,
    receipt.gateReason && `Reason: ${receipt.gateReason}`,
    signature.state === 'verified' ? 'The signature is good.' : signature.problem,
    regrade && `A regrade changed ${regrade.from.verdict} to ${regrade.to.verdict}.`,
    receipt.recordedAt && new Date(receipt.recordedAt).toLocaleString(),
  ];
  return {
    id: receipt.key,
    label: plainLine(receipt.subject),
    description: plainLine(signature.state === 'verified' ? claim : `${UNVERIFIED[signature.state]}, claims ${claim}`),
    // A tooltip that is a string is shown as text.
    tooltip: lines.flatMap((line) => (line ? plainLine(line) : [])).join('\n'),
    iconPath: iconOf(receipt),
    // The panel says why a receipt does not verify, and such a receipt has no payload to show.
    command: {
      title: 'Show',
      command: signature.state === 'verified' ? COMMANDS.showReceipt : COMMANDS.showEvidence,
      arguments: [vscode.Uri.file(receipt.key)],
    },
  };
}

/** Only a receipt that stands and verifies gets its verdict's colour. */
function iconOf({ signature, quarantined, verdict }: ReceiptView): vscode.ThemeIcon {
  if (signature.state !== 'verified')
    return new vscode.ThemeIcon(signature.state === 'failed' ? 'warning' : 'unverified');
  return quarantined ? new vscode.ThemeIcon('circle-slash') : (VERDICT_ICONS.get(verdict) ?? UNDECIDED);
}
