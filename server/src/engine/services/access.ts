import { hostMatches, matches, type Endpoint, type ServiceName } from './names';

/** What may reach a service: nothing, its reads, or everything. */
export type Permission = 'none' | 'read' | 'connect';

/** The services that the user named. The path of each socket is a real one. */
export interface NamedServices {
  readonly read: readonly ServiceName[];
  readonly connect: readonly ServiceName[];
  readonly network: boolean;
}

export function permissionFor({ read, connect, network }: NamedServices, endpoint: Endpoint): Permission {
  if (connect.some((name) => matches(name, endpoint))) return 'connect';
  return network || read.some((name) => matches(name, endpoint)) ? 'read' : 'none';
}

export function namesHost({ read, connect, network }: NamedServices, host: string): boolean {
  return network || [...read, ...connect].some((name) => 'host' in name && hostMatches(name.host, host));
}

export function namedPorts({ read, connect }: NamedServices, host: string): number[] {
  return [...read, ...connect].flatMap((name) => ('host' in name && hostMatches(name.host, host) && name.port) || []);
}

/** The paths to which the user declared a POST to be a read. */
export function postGlobs({ read }: NamedServices, endpoint: Endpoint): string[] {
  return read.flatMap((name) => ('host' in name && matches(name, endpoint) && name.postGlob) || []);
}
