export const EXIT = {
  ok: 0,
  failed: 1,
  refused: 2,
  undecided: 3,
  usage: 64,
  fault: 70,
  cancelled: 130,
} as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** With several subjects or files, 2 wins over 1, and 1 over 3. */
export function worstExit(codes: readonly ExitCode[]): ExitCode {
  return [EXIT.refused, EXIT.failed, EXIT.undecided].find((code) => codes.includes(code)) ?? EXIT.ok;
}
