import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import {
  checkServerIdentity,
  connect,
  createSecureContext,
  rootCertificates,
  TLSSocket,
  type SecureContext,
} from 'node:tls';
import { Authority } from './authority';
import { whyFailed } from './dial';
import { dialling, portOf, type Link } from './link';
import { certificatesIn } from './trust';

export interface Hello {
  readonly serverName: string | undefined;
  readonly offered: readonly string[];
}

export interface Secured {
  readonly client: TLSSocket;
  readonly link: Link;
  /** Why the real certificate cannot be trusted, if it cannot. */
  readonly flaw: string | undefined;
}

const WEB_PROTOCOLS = ['http/1.1', 'h2'];
const NO_NAME = 'another-name.invalid';

/**
 * Stands in a TLS connection. The command is shown a certificate that is as good as the real one and no better, so it
 * accepts or rejects the service as it would have by itself.
 */
export class TlsMirror {
  private readonly contexts = new Map<string, SecureContext>();
  private stranger: Authority | undefined;
  private verifying: SecureContext | undefined;

  /** `trusted` gives the texts of the authorities that the user trusts. */
  constructor(
    private readonly authority: Authority,
    private readonly trusted: () => readonly string[],
  ) {}

  async secure(socket: Socket, link: Link, hello: Hello): Promise<Secured> {
    const { endpoint, address } = link;
    const asked = hello.serverName ?? ('host' in endpoint ? endpoint.host : 'localhost');
    const hosts = [...new Set([asked, ...(hello.serverName === undefined && address ? [address] : [])])];
    const secured = dialling(link, () => this.connect(link, hello));
    const real = link.permission === 'none' ? undefined : await secured.dial().catch(() => undefined);
    const usual = [...WEB_PROTOCOLS, ...hello.offered].find((name) => hello.offered.includes(name));
    const { isTrusted, names, protocol, flaw } =
      real instanceof TLSSocket
        ? judge(real, hosts)
        : { isTrusted: true, names: hosts, protocol: usual, flaw: undefined };
    const secureContext = this.contextFor(isTrusted, names);
    const client = link.own(
      new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: protocol ? [protocol] : undefined }),
    );
    // Only a `tls.Server` clears this, and HTTP/2 waits while it is set.
    Object.assign(client, { secureConnecting: false });
    return { client, link: secured, flaw };
  }

  private async connect(link: Link, { serverName, offered }: Hello): Promise<Socket> {
    const isWeb = portOf(link) === 443 || offered.some((name) => WEB_PROTOCOLS.includes(name));
    const socket = await link.dial(isWeb ? 'tunnel' : undefined);
    if (!this.verifying) {
      const ca = certificatesIn(this.trusted());
      // Without a list of the system's, clients have only those that they bring.
      this.verifying = createSecureContext({ ca: ca.length < 20 ? [...ca, ...rootCertificates] : ca });
    }
    const real = link.own(
      connect({
        socket,
        secureContext: this.verifying,
        servername: serverName && !isIP(serverName) ? serverName : '',
        ALPNProtocols: offered.length > 0 ? [...offered] : undefined,
        // `judge` looks at both, and the command decides.
        rejectUnauthorized: false,
        checkServerIdentity: () => undefined,
      }),
    );
    link.log.failed('did not finish the TLS handshake', 'handshake');
    try {
      await once(real, 'secureConnect');
    } catch (error) {
      link.log.failed(
        `failed in the TLS handshake: ${whyFailed(error).replace(/^.*SSL routines:\w*:([^:]+).*/, '$1')}`,
        'handshake',
      );
      throw error;
    }
    link.log.recovered('handshake');
    return real;
  }

  private contextFor(isTrusted: boolean, names: readonly string[]): SecureContext {
    const key = `${isTrusted} ${names.join(' ')}`;
    const context =
      this.contexts.get(key) ??
      createSecureContext((isTrusted ? this.authority : (this.stranger ??= new Authority())).issue(names));
    this.contexts.set(key, context);
    return context;
  }
}

interface Judgement {
  readonly isTrusted: boolean;
  readonly names: readonly string[];
  readonly protocol: string | undefined;
  readonly flaw: string | undefined;
}

function judge(real: TLSSocket, hosts: readonly string[]): Judgement {
  const certificate = real.getPeerCertificate();
  const names = hosts.filter((host) => checkServerIdentity(host, certificate) === undefined);
  const distrust = `cannot be verified (${String(real.authorizationError)}). If its authority is a private one, name that file in SSL_CERT_FILE`;
  return {
    isTrusted: real.authorized,
    names: names.length > 0 ? names : [NO_NAME],
    protocol: real.alpnProtocol || undefined,
    flaw: real.authorized ? (names.length < hosts.length ? 'is for another name' : undefined) : distrust,
  };
}
