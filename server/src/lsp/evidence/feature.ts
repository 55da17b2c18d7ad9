import { TextDocument } from 'vscode-languageserver-textdocument';
import { CodeLensRefreshRequest, type Diagnostic } from 'vscode-languageserver/node';
import { describeFailure } from '../../app/errors';
import { textOnDisk } from '../../app/evidence/editor';
import type { DigestHover, DigestParams } from '../../protocol/requests';
import { isProblem } from '../conversions';
import type { CreateFeature, ServerContext } from '../feature';
import { HunkSurfaces } from '../fix/hunk-surfaces';
import { answerCollectorRuns } from '../runs/collectors';
import { answerDoctor } from '../runs/doctor';
import { answerSubjects } from '../runs/subjects';
import { pathOf } from '../runs/params';
import { answerRehearsals } from '../runs/rehearsals';
import { ignoreClosedConnection, Responder } from '../runs/responder';
import { answerVerdicts } from '../runs/verdicts';
import { fileOf } from '../workspace';
import { CauseSurfaces } from './cause-surfaces';
import { describeDigest, digestHoverParts } from './digest-hover';
import { Keys, optionsOf } from './keys';
import { decode, receiptLenses } from './receipt-surfaces';
import { EvidenceStore } from './store';
import { homeOf, SubjectSurfaces } from './subject-surfaces';

/** Runs, and the evidence that they leave: as requests, and inline in the documents that it is about. */
export const evidenceFeature: CreateFeature = (context) => {
  const { connection, documents } = context;
  const responder = new Responder(connection);
  const keys = new Keys(optionsOf(context.client).signingKey);
  const causes = new CauseSurfaces(context);
  const store: EvidenceStore = new EvidenceStore(context, keys, {
    subjectChanged({ key, subject, earlier, tellsClient }) {
      if (tellsClient && subject) responder.tell('gateproof/subjectChanged', subject);
      if (tellsClient && !subject) store.viewOutdated();
      const shown = [subject, earlier].filter((each) => each !== undefined);
      const homes = shown.flatMap((each) => {
        const home = homeOf(each);
        return home !== undefined && (isProblem(each.status) || context.isOpen(home)) ? home : [];
      });
      for (const file of new Set([...homes, ...causes.update(key, subject)])) context.refreshFile(file);
      if (shown[0]?.kind === 'rehearsal' || context.isOpen(key)) redrawLensesAndHints(context);
    },
    viewOutdated: () => responder.tell('gateproof/evidenceChanged', {}),
  });
  const surfaces = new SubjectSurfaces(context, store.subjects);
  const hunks = new HunkSurfaces(context, keys, () => redrawLensesAndHints(context));
  const diagnostics = async (document: TextDocument): Promise<Diagnostic[]> => [
    ...(await surfaces.diagnostics(document)),
    ...causes.diagnostics(document),
  ];
  const describe = (params: DigestParams): Promise<DigestHover | null> => describeDigest(params, context, store);

  answerCollectorRuns(responder, context, store, keys);
  answerVerdicts(responder, context, store, keys, hunks);
  answerRehearsals(responder, context, store, keys);
  answerSubjects(responder, context, store);
  answerDoctor(responder);
  responder.answer('gateproof/evidence', ({ fresh = false }, { signal }) => store.view(fresh, signal));
  responder.answer('gateproof/export', async ({ fresh = false }, { signal }) => {
    const { exportPage } = await import('../../app/evidence/report');
    return { html: await exportPage(await store.view(fresh, signal)) };
  });
  responder.answer('gateproof/receipt', ({ uri }) => decode(pathOf(uri), keys));
  responder.answer('gateproof/digest', describe);

  connection.onCodeLens(async ({ textDocument }) => {
    const document = documents.get(textDocument.uri);
    if (!document) return [];
    return (
      await Promise.all([surfaces.codeLenses(document), receiptLenses(document, keys), hunks.codeLenses(document)])
    ).flat();
  });
  connection.languages.inlayHint.on(({ textDocument, range }) => {
    const document = documents.get(textDocument.uri);
    return document ? surfaces.inlayHints(document, range) : [];
  });
  const withFile = (uri: string, action: (file: string) => unknown): void => {
    const file = fileOf(uri);
    if (file !== undefined) action(file);
  };
  documents.onDidOpen(({ document }) => withFile(document.uri, (file) => store.opened(file)));
  documents.onDidChangeContent(({ document }) => withFile(document.uri, (file) => store.subjects.textChanged(file)));
  documents.onDidClose(({ document }) => withFile(document.uri, (file) => store.subjects.closed(file)));

  return {
    capabilities: { codeLensProvider: { resolveProvider: false }, inlayHintProvider: true },
    diagnostics,
    async diagnosticsWhenClosed(uri) {
      const file = fileOf(uri) ?? '';
      const text = [surfaces, causes].some((each) => each.has(file)) ? textOnDisk(file) : undefined;
      return text === undefined ? [] : diagnostics(TextDocument.create(uri, '', 0, text));
    },
    async hover(document, position) {
      const onCause = causes.hover(document, position);
      return [
        ...(onCause.length > 0 ? onCause : await surfaces.hover(document, position)),
        ...(await hunks.hover(document, position)),
        ...(await digestHoverParts(document, position, describe)),
      ];
    },
    filesChanged(files) {
      hunks.filesChanged(files);
      store.filesChanged(files).catch((error: unknown) => connection.console.error(describeFailure(error).message));
    },
    settingsChanged() {
      store.reset();
      redrawLensesAndHints(context);
    },
    shutdown: () => responder.cancelAll(),
  };
};

function redrawLensesAndHints({ connection, client }: ServerContext): void {
  const { codeLens, inlayHint } = client.capabilities.workspace ?? {};
  if (codeLens?.refreshSupport) connection.sendRequest(CodeLensRefreshRequest.type).catch(ignoreClosedConnection);
  if (inlayHint?.refreshSupport) connection.languages.inlayHint.refresh().catch(ignoreClosedConnection);
}
