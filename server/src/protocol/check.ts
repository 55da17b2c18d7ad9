/** Checks every file of the workspace and publishes the findings. It takes a `workDoneToken`, and can be cancelled. */
export const CHECK_WORKSPACE = 'gateproof/checkWorkspace';

export interface CheckWorkspaceResult {
  readonly files: number;
  /** Errors and warnings. */
  readonly findings: number;
  /** Files that could not be checked to their end. */
  readonly skipped: number;
}

export const FIX_ALL = 'source.fixAll.gateproof';

export const SEMANTIC_TOKEN_TYPES = ['heredocCommand', 'heredocVariable'] as const;
