/** What a project file's entry says of a collector, with defaults filled in and paths made absolute. */
export interface CollectorSettings {
  readonly live?: string;
  readonly constant: string;
  readonly deployFlag: string;
  readonly outFlag: string;
  /** When absent, the markers follow `deployFlag`, `constant` and the language. */
  readonly markers?: readonly string[];
  readonly args: readonly string[];
  /** A program on PATH, or an absolute path. */
  readonly interpreter?: string;
  readonly timeoutSeconds: number;
  /** Runs in the project file's folder. */
  readonly suite?: readonly string[];
  /** Only read to tell the user that `false` is no consent. */
  readonly isolate?: boolean;
  /** Absolute globs. */
  readonly allow: readonly string[];
  readonly read: readonly string[];
  readonly watch: readonly string[];
  readonly artifacts: readonly { readonly path: string; readonly deployed?: string }[];
}

export const DEFAULT_COLLECTOR_SETTINGS: CollectorSettings = {
  constant: 'SNAPSHOT_PATH',
  deployFlag: '--deploy',
  outFlag: '--out',
  args: [],
  timeoutSeconds: 180,
  allow: [],
  read: [],
  watch: [],
  artifacts: [],
};
