/**
 * Where a coding agent keeps its hooks, and how it wants to be answered. None is ever told "allow": that would
 * skip the user's own approval.
 */
export interface Agent {
  /** From the project's root. */
  readonly settingsFile: string;
  /** The value of that file's `version`, where it needs one. */
  readonly version?: number;
  /** The key below `hooks` whose list gets the entry. */
  readonly event: string;
  /** The agent's tools that run shell, where an entry names them. */
  readonly tools?: readonly string[];
  readonly entry: (command: string, tools: readonly string[]) => object;
  /** Ends the command where a failed or silent hook denies the call, as it would all of a teammate without gateproof. */
  readonly fallback?: string;
  readonly denial: (reason: string) => object;
  /** Absent where the agent has no way to hear one. */
  readonly warning?: (message: string) => object;
  /** The answer that decides nothing, where silence is not one. */
  readonly noDecision?: object;
}

export type AgentName = 'claude' | 'codex' | 'copilot' | 'cursor' | 'gemini' | 'vscode';

/** It means the same to sh and PowerShell. */
const EXIT_ZERO = '; exit 0';

const matching: Agent['entry'] = (command, tools) => ({
  matcher: tools.join('|'),
  hooks: [{ type: 'command', command }],
});

const denied = (reason: string): object => ({ permissionDecision: 'deny', permissionDecisionReason: reason });

const CODEX: Agent = {
  settingsFile: '.codex/hooks.json',
  event: 'PreToolUse',
  tools: ['Bash'],
  entry: matching,
  denial: (reason) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...denied(reason) } }),
  warning: (message) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', additionalContext: message } }),
};

/** Copilot reads Claude's settings too. It drops the reason of exit 2, and documents the decision at the top level. */
const CLAUDE: Agent = {
  ...CODEX,
  settingsFile: '.claude/settings.json',
  tools: ['Bash', 'Monitor'],
  fallback: EXIT_ZERO,
  denial: (reason) => ({ ...CODEX.denial(reason), ...denied(reason) }),
};

/** Copilot and VS Code both run every file of this folder, so they share one. */
const GITHUB: Agent = {
  ...CLAUDE,
  settingsFile: '.github/hooks/gateproof.json',
  version: 1,
  tools: undefined,
  entry: (command) => ({ type: 'command', command }),
};

export const AGENTS: Readonly<Record<AgentName, Agent>> = {
  claude: CLAUDE,
  codex: CODEX,
  copilot: GITHUB,
  cursor: {
    settingsFile: '.cursor/hooks.json',
    version: 1,
    event: 'beforeShellExecution',
    entry: (command) => ({ command }),
    denial: (reason) => ({ permission: 'deny', agent_message: reason, user_message: reason }),
    noDecision: {},
    fallback: " || echo '{}'",
  },
  gemini: {
    settingsFile: '.gemini/settings.json',
    event: 'BeforeTool',
    tools: ['run_shell_command'],
    entry: matching,
    fallback: EXIT_ZERO,
    denial: (reason) => ({ decision: 'deny', reason }),
    warning: (message) => ({ systemMessage: message }),
  },
  vscode: GITHUB,
};
