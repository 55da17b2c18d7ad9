import { readFileSync } from 'node:fs';

const INTERVAL_MS = 100;
/** The state in which a TCP socket listens, and that of a UDP socket that has no peer. */
const WAITING = { tcp: '0A', tcp6: '0A', udp: '07', udp6: '07' };
/** From here on the system hands out free ports, as it does for each name look-up. */
const FIRST_FREE_PORT = 32768;

export interface PortWatch {
  /** Aborts once any program has accepted a connection or opened a port, and at once where the system does not tell. */
  readonly signal: AbortSignal;
  readonly look: () => void;
  readonly stop: () => void;
}

/** Watches the whole machine, since a server may leave the process that started it. */
export function watchPorts(): PortWatch {
  const used = new AbortController();
  const [accepted, known] = [acceptedConnections(), new Set(openPorts())];
  const stop = (): void => clearInterval(timer);
  // The kernel counts every connection, so even a server that lived between two looks is seen.
  const look = (): void => {
    if (accepted !== undefined && acceptedConnections() === accepted && openPorts().every((id) => known.has(id)))
      return;
    stop();
    used.abort();
  };
  const timer = setInterval(look, INTERVAL_MS);
  if (accepted === undefined) look();
  return { signal: used.signal, look, stop };
}

function acceptedConnections(): string | undefined {
  const [names = [], values = []] = rowsOf('snmp').filter(([protocol]) => protocol === 'Tcp:');
  return values[names.indexOf('PassiveOpens')];
}

/** By inode, which differs when a port is opened anew. */
function openPorts(): string[] {
  return Object.entries(WAITING).flatMap(([table, waiting]) =>
    rowsOf(table).flatMap(([, address = '', , state, , , , , , inode = '']) => {
      const isFixed = table.startsWith('tcp') || parseInt(address.slice(-4), 16) < FIRST_FREE_PORT;
      return state === waiting && isFixed ? inode : [];
    }),
  );
}

function rowsOf(table: string): string[][] {
  try {
    return readFileSync(`/proc/net/${table}`, 'latin1')
      .split('\n')
      .map((line) => line.trim().split(/\s+/));
  } catch {
    return [];
  }
}
