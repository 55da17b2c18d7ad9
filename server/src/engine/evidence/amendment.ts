/** What the user changes about a collector or a rehearsal. Lists are added to, and the rest is replaced. */
export interface Amendment {
  /** Each command is one line, split as a shell would. Variables may stand before it. An empty `armed` removes it. */
  readonly safe?: string;
  readonly armed?: string;
  readonly allow?: readonly string[];
  readonly okExit?: readonly number[];
  readonly read?: readonly string[];
  readonly timeoutSeconds?: number;
  /** Of a collector's entry. */
  readonly settings?: CollectorChanges;
}

export interface CollectorChanges {
  readonly constant?: string;
  readonly interpreter?: string;
  readonly markers?: readonly string[];
  readonly args?: readonly string[];
  readonly suite?: readonly string[];
}
