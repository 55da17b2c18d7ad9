import { projectsIn, shortPath } from '../../app/evidence/editor';
import { ledgersOf, surveyFolders } from '../../app/evidence/survey';
import { classificationText } from '../../report/test-log/classification';
import { fixText, remarksOn } from '../../report/fix/verdict';
import { regradeText } from '../../report/ledger/receipts';
import { reasonText } from '../../report/evidence/inline';
import { painter } from '../../report/terminal';
import type { FixVerdict } from '../../protocol/requests';
import type { ServerContext } from '../feature';
import type { Keys } from '../evidence/keys';
import type { EvidenceStore } from '../evidence/store';
import type { HunkSurfaces } from '../fix/hunk-surfaces';
import { pathOf } from './params';
import type { Responder } from './responder';

const PLAIN = painter(false);

/** Going by the report's own words, no advice of the command lacks its button. */
const ADVISED: readonly (readonly [FixVerdict['advised'][number], RegExp])[] = [
  ['junit', /--junit\b|JUnit/],
  ['targets', /--target\b/],
  ['tests', /--tests\b/],
  ['code', /--code\b/],
  ['setup', /--setup\b|^The setup command/],
  ['isolate', /pass `--no-isolate/],
];

/** The verdict gate's requests. Each calls what the command calls, and gives back what the command prints. */
export function answerVerdicts(
  responder: Responder,
  { workspace }: ServerContext,
  store: EvidenceStore,
  keys: Keys,
  hunks: HunkSurfaces,
): void {
  responder.answer('gateproof/projects', async () => {
    const survey = await store.survey();
    return workspace.folders.flatMap((folder) => projectsIn(folder, survey));
  });

  responder.answer('gateproof/classify', async ({ uri, text, exitCode }, { signal }) => {
    const { classifyLog } = await import('../../app/test-log/classify');
    const source = text === undefined ? { file: pathOf(uri) } : { bytes: Buffer.from(text) };
    const classification = await classifyLog({ ...source, exitCode, signal });
    return { classification, text: classificationText(classification, PLAIN) };
  });

  responder.answer('gateproof/verifyFix', async (params, { signal, report }) => {
    const { NoSandboxError, verifyFix } = await import('../../app/fix/verify-fix');
    const { folderUri, trusted: _trusted, read, connect, ...options } = params;
    const folder = pathOf(folderUri);
    const [only = folder, ...others] = projectsIn(folder, await store.survey());
    const cwd = others.length === 0 ? only : folder;
    const request = { ...options, cwd, services: { read, connect }, key: keys.file };
    try {
      const { predicate, receipt, log } = await verifyFix({ ...request, signal, onProgress: report });
      const text = fixText({ predicate, receipt: shortPath(receipt.file, [cwd]), log: shortPath(log, [cwd]) }, PLAIN);
      store.reset();
      hunks.reset();
      const { verdict, gate_reason: gateReason, basis } = predicate;
      const actions = basis.isolation?.actions ?? [];
      const advice = verdict === 'verified' ? '' : [predicate.detail, ...remarksOn(predicate)].join('\n');
      const advised = ADVISED.flatMap(([option, words]) => (words.test(advice) ? option : []));
      return { verdict, gateReason, why: reasonText(gateReason), receipt: receipt.file, text, actions, advised };
    } catch (error) {
      const { EmptyPatchError } = await import('../../app/fix/patch-source');
      if (!(error instanceof NoSandboxError || error instanceof EmptyPatchError)) throw error;
      const gateReason = error instanceof NoSandboxError ? 'sandbox-failed' : 'empty-patch';
      return {
        verdict: 'indeterminate',
        gateReason,
        why: reasonText(gateReason),
        text: error.message,
        actions: [],
        advised: [],
      };
    }
  });

  responder.answer('gateproof/regrade', async ({ folderUri, dryRun }, { signal, report }) => {
    const { regrade } = await import('../../app/ledger/regrade/regrade');
    const onProgress = (done: number, total: number): void => {
      if (done % Math.ceil(total / 100) === 0) report(`${done} of ${total}`);
    };
    const cwd = pathOf(folderUri);
    const results = [];
    for (const { dir } of ledgersOf(await surveyFolders([cwd], signal), { folders: [cwd] })) {
      results.push(await regrade({ cwd, ledger: dir, dryRun, key: keys.file, signal, onProgress }));
    }
    const result = {
      kept: results.flatMap((each) => each.kept),
      changed: results.flatMap((each) => each.changed),
      skipped: results.flatMap((each) => each.skipped),
    };
    const { kept, changed, skipped } = result;
    return {
      kept: kept.length,
      changed: changed.length,
      skipped: skipped.length,
      text: regradeText(result, dryRun, PLAIN),
    };
  });
}
