import type { Socket } from 'node:net';
import type { Permission } from '../../engine/services/access';
import type { Endpoint, TcpEndpoint } from '../../engine/services/names';
import type { ConnectionLog } from '../../engine/services/traffic';

/** A service, as one connection of the command reaches it. */
export interface Target {
  readonly endpoint: Endpoint;
  readonly permission: Permission;
  /** The paths to which a POST was declared a read. */
  readonly postGlobs: readonly string[];
  readonly log: ConnectionLog;
}

/** One connection of the command, and the one real connection that may be made for it. */
export interface Link extends Target {
  /** The address that the command gave, unless it is one that we made up for a name. */
  readonly address: string | undefined;
  /** The user's proxy for this host, by the scheme of the request. */
  readonly proxyFor: (scheme: 'http' | 'https') => URL | undefined;
  /** Opens the real connection, or gives the one that is open. `plain` is to the proxy itself, if there is one. */
  readonly dial: (way?: 'plain' | 'tunnel') => Promise<Socket>;
  /** Where the command takes this service for a proxy, the service behind it. */
  readonly behind: (endpoint: TcpEndpoint) => Target;
  /** Closes it when the run ends. */
  readonly own: <Stream extends Socket>(socket: Stream) => Stream;
}

export function portOf({ endpoint }: Target): number | undefined {
  return 'port' in endpoint ? endpoint.port : undefined;
}

/** The same link, with its real connection made in another way. */
export function dialling(link: Link, open: Link['dial']): Link {
  let opened: Promise<Socket> | undefined;
  return { ...link, dial: (way) => (opened ??= open(way)) };
}
