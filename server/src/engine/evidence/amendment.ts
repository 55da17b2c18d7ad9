/** What the user changes about a collector or a rehearsal. Lists are added to, and the rest is replaced. */
export interface Amendment {
  /** Each command is one line, split as a shell would. Variables may stand before it. An empty `armed` removes it. */
  readonly safe?: string;
  readonly armed?: string;
  readonly allow?: readonly string[];
  readonly okExit?: readonly number[];
  readonly read?: readonly string[];
  readonly timeoutSeconds?: number;
}
