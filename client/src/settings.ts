import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { SETTINGS } from '../../server/src/protocol/names';
import type { InterpreterChoice } from '../../server/src/protocol/requests';
import { folderOf } from './documents';

export function setting<Name extends keyof typeof SETTINGS>(name: Name, scope?: vscode.Uri): (typeof SETTINGS)[Name] {
  return vscode.workspace.getConfiguration('gateproof', scope).get(name, SETTINGS[name]);
}

export function signingKey(): string | undefined {
  const key = setting('signingKey');
  return key ? resolveUserPath(key, homedir()) : undefined;
}

export async function interpreterChoice(uri: vscode.Uri): Promise<InterpreterChoice> {
  const chosen = setting('pythonInterpreter', uri);
  if (!chosen) return { editorPython: await selectedPython(uri) };
  return { pythonInterpreter: /[\\/]/.test(chosen) ? resolveUserPath(chosen, folderOf(uri).fsPath) : chosen };
}

/** A path as a user types it: `~` is the home folder, and a relative one starts at `folder`. */
export function resolveUserPath(typed: string, folder: string): string {
  return /^~([\\/]|$)/.test(typed) ? path.join(homedir(), typed.slice(1)) : path.resolve(folder, typed);
}

/** The part of the Python extension's API that is used here. */
interface PythonApi {
  readonly environments: {
    getActiveEnvironmentPath(resource: vscode.Uri): { readonly path: string };
    resolveEnvironment(path: object): Promise<{ readonly executable: { readonly uri?: vscode.Uri } } | undefined>;
  };
}

async function selectedPython(uri: vscode.Uri): Promise<string | undefined> {
  try {
    const api = await vscode.extensions.getExtension<PythonApi>('ms-python.python')?.activate();
    const environment = await api?.environments.resolveEnvironment(api.environments.getActiveEnvironmentPath(uri));
    return environment?.executable.uri?.fsPath;
  } catch {
    // That extension is never required, so a fault in it leaves the choice to the other sources.
    return undefined;
  }
}
