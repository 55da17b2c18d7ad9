import type { SandboxFault, ServiceRequest } from '../run/effects';
import { CONNECTION } from '../run/outside';

/** A request, in the words of the list. */
export type Described = Pick<ServiceRequest, 'summary' | 'body'>;

/** A write that was held back. A transaction may still undo it. */
export interface HeldWrite {
  isRolledBack: boolean;
  /** Its answer, or that of a later read, may not be what the run would really have got. */
  hasMisled: boolean;
  /** The run had not sent the same before. Only so many are new, so that a loop comes to its end. */
  readonly isNew: boolean;
}

/** What a protocol tells about one connection to one service. */
export interface ConnectionLog {
  sent(): void;
  /** The sender must wait for its answer until this resolves. `sent` is how the write's bytes began. */
  held(request: Described, sent: Buffer): Promise<HeldWrite>;
  blocked(request: Described, effect: 'reads' | 'unknown'): void;
  /** `what` follows the service's name in a sentence. `recovered` with the same `key` takes it back. */
  failed(what: string, key?: string): void;
  /** The `connection` failed because nothing listens there. */
  refused(): void;
  recovered(key: string): void;
  /** Our own answer may have led the command another way than the service's would. `detail` is a sentence. */
  differed(detail: string, key?: string): void;
  secret(value: string): void;
}

type Entry = Omit<ServiceRequest, 'outcome' | 'count'> & HeldWrite & { readonly kind: 'write' | 'blocked' };

/** For each service, of writes and of blocked requests. */
const MOST_LISTED = 100;
const MOST_SERVICES = 200;
const MOST_FAULTS = 20;
const MOST_SECRETS = 2000;

/** All that one run asked of services. Reads are counted, and like requests are folded into one. */
export class Traffic {
  readonly secrets = new Set<string>();
  private readonly counts = new Map<string, { reads: number; connections: number }>();
  private readonly entries: Entry[] = [];
  private readonly kinds = new Map<string, Map<string, Omit<Entry, keyof HeldWrite>>>();
  private readonly problems = new Map<string, SandboxFault>();

  countSent(service: string, what: 'reads' | 'connections'): void {
    const counts = this.counts.get(service) ?? { reads: 0, connections: 0 };
    counts[what]++;
    this.counts.set(service, counts);
  }

  /** Whether anything may really have changed. */
  get hasUnchecked(): boolean {
    return [...this.counts.values()].some(({ connections }) => connections > 0);
  }

  add(request: Omit<ServiceRequest, 'outcome' | 'count'>): HeldWrite {
    const kind = request.effect === 'changes' ? 'write' : 'blocked';
    const group = `${kind} ${request.effect} ${request.service}`;
    const listed = this.kinds.get(group) ?? new Map<string, Omit<Entry, keyof HeldWrite>>();
    this.kinds.set(group, listed);
    const key = `${request.summary}\0${request.body}`;
    const { service, effect } = request;
    const isNew = listed.size < MOST_LISTED && !listed.has(key);
    if (isNew) listed.set(key, { ...request, kind });
    const entry = {
      ...(listed.get(key) ?? { service, effect, kind, summary: 'further requests' }),
      isRolledBack: false,
      hasMisled: false,
      isNew,
    };
    this.entries.push(entry);
    return entry;
  }

  addFault(key: string, fault: SandboxFault): void {
    this.problems.set(key, fault);
  }

  removeFault(key: string): void {
    this.problems.delete(key);
  }

  addSecret(value: string): void {
    if (this.secrets.size < MOST_SECRETS) this.secrets.add(value);
  }

  faults(): SandboxFault[] {
    return [...new Map([...this.problems.values()].map((fault) => [fault.detail, fault])).values()].slice(
      0,
      MOST_FAULTS,
    );
  }

  requests(): ServiceRequest[] {
    const folded = new Map<string, ServiceRequest>();
    for (const { kind, isRolledBack, hasMisled, isNew: _, ...request } of this.entries) {
      const outcome = kind === 'blocked' ? kind : isRolledBack ? 'rolled-back' : 'held';
      const key = [outcome, request.effect, request.service, request.summary, request.body].join('\0');
      const earlier = folded.get(key);
      folded.set(key, {
        ...(earlier ? { ...earlier, count: (earlier.count ?? 1) + 1 } : { ...request, outcome }),
        ...(isRolledBack && hasMisled && { inDoubt: true }),
      });
    }
    const counted = (count: number): { count?: number } => (count > 1 ? { count } : {});
    const sent = [...this.counts].flatMap(([service, { reads, connections }]): ServiceRequest[] => {
      const common = { service, outcome: 'sent' } as const;
      return connections > 0
        ? [{ ...common, summary: 'connections', effect: 'unknown', unchecked: true, ...counted(connections) }]
        : [{ ...common, summary: 'reads', effect: 'reads', ...counted(reads) }];
    });
    const all = [...folded.values()];
    // That it connected goes without saying where we know what it asked.
    const isBare = ({ summary, effect }: ServiceRequest): boolean =>
      effect === 'reads' && summary.startsWith(CONNECTION);
    const told = new Set(
      all.filter((each) => each.outcome === 'blocked' && !isBare(each)).map(({ service }) => service),
    );
    return firstServices([...all.filter((each) => !(isBare(each) && told.has(each.service))), ...sent]);
  }
}

/** A scan of a network would fill the record. What decides a verdict is kept first. */
function firstServices(requests: readonly ServiceRequest[]): ServiceRequest[] {
  const decisive = requests.filter(({ outcome }) => outcome === 'held');
  const kept = new Set([...new Set([...decisive, ...requests].map(({ service }) => service))].slice(0, MOST_SERVICES));
  return requests.filter(({ service }) => kept.has(service));
}
