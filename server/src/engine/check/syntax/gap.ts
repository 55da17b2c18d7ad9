/** The first place in a text that could not be read, and why. */
export interface Gap {
  readonly offset: number;
  readonly why: string;
  /** Set when the cause is a limit of ours and no syntax error. */
  readonly isLimit?: true;
}
