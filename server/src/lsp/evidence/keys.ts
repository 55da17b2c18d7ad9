import type { InitializeParams } from 'vscode-languageserver/node';
import { noteKeyFile } from '../../app/ledger/key-files';
import { openSigningKey, ownPublicKeys } from '../../app/ledger/keys';
import type { KeyPair, PublicKey } from '../../engine/ledger/receipt/keys';
import type { InitializationOptions } from '../../protocol/requests';

export function optionsOf(client: InitializeParams): InitializationOptions {
  const sent = (client.initializationOptions ?? {}) as Record<string, unknown>;
  const { commandLinks, checksJsonSyntax, signingKey } = sent;
  return {
    commandLinks: commandLinks === true,
    checksJsonSyntax: checksJsonSyntax === true,
    signingKey: typeof signingKey === 'string' ? signingKey : undefined,
  };
}

/** The user's signing key: the one that the client names, or else the default one. */
export class Keys {
  constructor(readonly file: string | undefined) {
    if (file !== undefined) noteKeyFile(file);
  }

  async signing(): Promise<KeyPair> {
    return openSigningKey(process.cwd(), this.file);
  }

  trusted(): PublicKey[] {
    return ownPublicKeys(process.cwd(), this.file);
  }

  /** Nothing for the default key, whose faults the evidence view reports itself. */
  named(): PublicKey[] | undefined {
    return this.file === undefined ? undefined : this.trusted();
  }
}
