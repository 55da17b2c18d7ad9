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

/** What the user has told us in this workspace. The editor stores it, so no file in the workspace can forge it. */
export class Answers {
  constructor(private readonly state: vscode.Memento) {}

  get<Name extends keyof Remembered>(name: Name, about = ''): Remembered[Name] | undefined {
    return this.state.get(`${PREFIX}${name}:${about}`);
  }

  async set<Name extends keyof Remembered>(name: Name, value: Remembered[Name] | undefined, about = ''): Promise<void> {
    await this.state.update(`${PREFIX}${name}:${about}`, value);
  }

  async forgetAll(): Promise<void> {
    const keys = this.state.keys().filter((key) => key.startsWith(PREFIX));
    for (const key of keys) await this.state.update(key, undefined);
  }
}
