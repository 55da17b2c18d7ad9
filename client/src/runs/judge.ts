import path from 'node:path';
import type * as vscode from 'vscode';
import type { SubjectEvidence } from '../../../server/src/protocol/panel';
import type { GateParams } from '../../../server/src/protocol/requests';
import type { Answers } from '../answers';
import { folderOf } from '../documents';
import { notify } from '../notices';
import { ask, askCommand, confirm } from '../prompts';
import type { Server, Work } from '../server';
import { interpreterChoice, resolveUserPath, setting } from '../settings';
import { requireTrust } from '../trust';

export type RunKind = 'probe' | 'gate';

/** Probes or gates one saved collector, and asks the user for whatever the server cannot work out. */
export async function judge(
  { server, answers }: { server: Server; answers: Answers },
  kind: RunKind,
  uri: vscode.Uri,
  work: Work,
): Promise<SubjectEvidence> {
  const file = uri.fsPath;
  const name = path.basename(file);
  let params: GateParams = {
    ...requireTrust(),
    ...(await interpreterChoice(uri)),
    uri: uri.toString(),
    mode: setting('probeMode', uri),
    sign: setting('signEvidence', uri),
    repeat: setting('gateRepeat', uri),
    live: answers.get('livePath', file),
    sentinelConsent: answers.get('sentinelConsent'),
  };

  for (;;) {
    const result = await server.request(`gateproof/${kind}`, params, work);
    switch (result.outcome) {
      case 'judged':
        // A control leg that writes nothing suggests a wrong live path, so that one is asked for again.
        await answers.set(
          'livePath',
          result.evidence.reason === 'control-did-not-write' ? undefined : params.live,
          file,
        );
        if (result.recordingFailure) notify('undecided', `The evidence was not recorded. ${result.recordingFailure}`);
        return result.evidence;
      case 'needs-live-path': {
        const title = `Which live file does ${name} write?`;
        const typed = await ask({ title, prompt: result.why, placeHolder: '~/.fleet/data/snapshot.json' }, work.token);
        params = { ...params, live: resolveUserPath(typed, folderOf(uri).fsPath) };
        break;
      }
      case 'needs-suite': {
        const value = answers.get('suite', file);
        const { line, words } = await askCommand({ title: `Which suite gates ${name}?`, prompt: result.why, value });
        await answers.set('suite', line, file);
        params = { ...params, suite: words };
        break;
      }
      case 'needs-consent':
        await confirm('Run collectors without a sandbox in this workspace?', result.why, 'Run Without a Sandbox');
        await answers.set('sentinelConsent', true);
        params = { ...params, sentinelConsent: true };
    }
  }
}
