import type { RealMount } from './machine';
import type { Seeds } from './seeds';

export interface MountRequest {
  /** Our temporary folder. */
  readonly folder: string;
  readonly realMounts: readonly RealMount[];
  readonly privileged: boolean;
  readonly workplaces: readonly string[];
  /** Folders that must lie in one layer, since the command renames files between them. */
  readonly joined?: readonly string[];
  readonly seeds: Seeds;
  readonly shared: readonly string[];
  readonly replacements: Readonly<Record<string, string>>;
}

/** A real path as the sandbox shows it: through the overlay of the folder `layer`, or else read-only. */
export interface Mount {
  readonly at: string;
  readonly layer?: string;
  /** A socket or a pipe, which is covered since a read-only mount would let it work. */
  readonly isCut?: boolean;
}
