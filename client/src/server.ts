import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import {
  CancellationToken,
  ErrorCodes,
  LanguageClient,
  ResponseError,
  State,
  TransportKind,
  WorkDoneProgress,
} from 'vscode-languageclient/node';
import { COMMANDS } from '../../server/src/protocol/names';
import type {
  InitializationOptions,
  Method,
  Notifications,
  ParamsOf,
  ResultOf,
} from '../../server/src/protocol/requests';
import { DOCUMENT_SELECTOR } from './documents';
import { signingKey } from './settings';

/** The only commands that a link in a hover can run. Each acts only on what the evidence names. */
export const TRUSTED_LINKS = {
  enabledCommands: [COMMANDS.showEvidence, COMMANDS.showChange, COMMANDS.allowPath, COMMANDS.takeOffer],
};

/** Ties a request to a progress indicator and its Cancel button. */
export interface Work {
  readonly token: vscode.CancellationToken;
  readonly report: (message: string) => void;
}

/** The language server. The client library starts it again when it dies, unless it keeps dying. */
export class Server {
  private readonly client: LanguageClient;
  private readonly stateChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;

  constructor(context: vscode.ExtensionContext) {
    this.client = new LanguageClient(
      'gateproof',
      'Gateproof',
      { module: context.asAbsolutePath('dist/server.js'), transport: TransportKind.ipc },
      {
        documentSelector: DOCUMENT_SELECTOR,
        initializationOptions: (): InitializationOptions => ({
          commandLinks: true,
          checksJsonSyntax: true,
          signingKey: signingKey(),
        }),
        markdown: { isTrusted: TRUSTED_LINKS },
      },
    );
    context.subscriptions.push(
      this.stateChanged,
      this.client.onDidChangeState(() => this.stateChanged.fire()),
    );
  }

  get state(): 'starting' | 'running' | 'stopped' {
    if (this.client.state === State.Running) return 'running';
    return this.client.state === State.Starting ? 'starting' : 'stopped';
  }

  async request<Name extends Method>(method: Name, params: ParamsOf<Name>, work?: Work): Promise<ResultOf<Name>> {
    return this.send<ResultOf<Name>>(method, params, work);
  }

  /** Throws `vscode.CancellationError` when the user cancels, once the server has ended the work. */
  async send<Result>(method: string, params: object, work?: Work): Promise<Result> {
    const workDoneToken = work && randomUUID();
    const listener =
      workDoneToken &&
      this.client.onProgress(WorkDoneProgress.type, workDoneToken, ({ message }) => {
        if (message) work.report(message);
      });
    try {
      // An undefined token would be sent as a second parameter.
      const token = work?.token ?? CancellationToken.None;
      return await this.client.sendRequest<Result>(method, { ...params, workDoneToken }, token);
    } catch (error) {
      if (work?.token.isCancellationRequested) throw new vscode.CancellationError();
      if (this.state === 'running' && !wasCutOff(error)) throw error;
      throw new Error('The language server ended before it answered. Try again, or run Restart Language Server.');
    } finally {
      listener?.dispose();
    }
  }

  on<Name extends keyof Notifications>(
    method: Name,
    listener: (params: Notifications[Name]) => void,
  ): vscode.Disposable {
    return this.client.onNotification(method, listener);
  }

  async restart(): Promise<void> {
    await (this.state === 'running' ? this.client.restart() : this.client.start());
  }

  async stop(): Promise<void> {
    if (this.state === 'running') await this.client.stop();
  }
}

function wasCutOff(error: unknown): boolean {
  return error instanceof ResponseError && error.code === ErrorCodes.PendingResponseRejected;
}
