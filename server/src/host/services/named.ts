import { readdirSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../engine/errors';
import type { ServiceAccess } from '../../engine/run/plan';
import type { NamedServices } from '../../engine/services/access';
import { parseService, type ServiceName } from '../../engine/services/names';
import { resolveLinks, statIfPresent } from '../files/paths';
import { may } from '../sandbox/machine';

/** A folder stands for the sockets in it, as PostgreSQL's `host` does. */
export function namedServices({ read = [], connect = [], network = false }: ServiceAccess, cwd: string): NamedServices {
  const namesOf = (text: string, flag: 'read' | 'connect'): ServiceName[] => {
    const parsed = parseService(text, flag);
    if (!parsed.ok) throw new UsageError(`A service for --${flag} is not valid. ${parsed.problem}`);
    if (!('socket' in parsed.value)) return [parsed.value];
    const real = resolveLinks(path.resolve(cwd, parsed.value.socket));
    const isFolder = statIfPresent(real)?.isDirectory() && may(real, 'R_OK');
    return (isFolder ? readdirSync(real).map((name) => path.join(real, name)) : [real]).map((socket) => ({ socket }));
  };
  return {
    read: read.flatMap((text) => namesOf(text, 'read')),
    connect: connect.flatMap((text) => namesOf(text, 'connect')),
    network,
  };
}
