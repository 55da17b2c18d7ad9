import type * as vscode from 'vscode';

interface Remembered {
  readonly sentinelConsent: boolean;
  readonly livePath: string;
  readonly suite: string;
  readonly safeCommand: string;
  readonly armedCommand: string;
  /** The `recordedAt` of what that command gave. */
  readonly lastAttempt: string;
  readonly checksWorkspace: boolean;
  readonly testCommand: string;
}

const PREFIX = 'answer:';
/** A typed command may hold a secret, so it lasts only as long as the window. */
const NEVER_STORED = new Set<keyof Remembered>(['suite', 'safeCommand', 'armedCommand', 'testCommand', 'lastAttempt']);

/** What the user has told us in this workspace. The editor stores it, so no file in the workspace can forge it. */
export class Answers {
  private readonly unstored = new Map<string, unknown>();

  constructor(private readonly state: vscode.Memento) {}

  get<Name extends keyof Remembered>(name: Name, about = ''): Remembered[Name] | undefined {
    const key = `${PREFIX}${name}:${about}`;
    return NEVER_STORED.has(name) ? (this.unstored.get(key) as Remembered[Name] | undefined) : this.state.get(key);
  }

  async set<Name extends keyof Remembered>(name: Name, value: Remembered[Name] | undefined, about = ''): Promise<void> {
    const key = `${PREFIX}${name}:${about}`;
    if (NEVER_STORED.has(name)) this.unstored.set(key, value);
    await this.state.update(key, NEVER_STORED.has(name) ? undefined : value);
  }

  async forgetAll(): Promise<void> {
    this.unstored.clear();
    const keys = this.state.keys().filter((key) => key.startsWith(PREFIX));
    for (const key of keys) await this.state.update(key, undefined);
  }
}
