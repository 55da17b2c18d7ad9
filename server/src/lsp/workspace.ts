import path from 'node:path';
import type { InitializeParams, WorkspaceFoldersChangeEvent } from 'vscode-languageserver/node';
import { URI } from 'vscode-uri';
import { LiveProjects, type Projects } from '../app/check/live-projects';
import type { ConfigProblem } from '../engine/config/parse-config';

export interface WorkspaceListener {
  settingsChanged(): void;
  problemsChanged(projectUri: string): void;
}

// A project file or baseline that appears without the editor's telling us is found this soon after an edit.
const SETTINGS_KEPT_MS = 2000;

/** The open folders, and the settings in force in them. */
export class Workspace {
  readonly brokenProjects = new Map<string, { text: string; problems: readonly ConfigProblem[] }>();
  private roots: string[];
  private readonly live: LiveProjects;
  private current?: { projects: Projects; madeAt: number };

  constructor(client: InitializeParams, listener: WorkspaceListener) {
    const uris = client.workspaceFolders?.map(({ uri }) => uri) ?? (client.rootUri ? [client.rootUri] : []);
    this.roots = uris.flatMap((uri) => fileOf(uri) ?? []);
    this.live = new LiveProjects({
      changed: () => listener.settingsChanged(),
      problems: (file, text, problems) => {
        const wasBroken = this.brokenProjects.delete(file);
        if (problems.length > 0) this.brokenProjects.set(file, { text, problems });
        if (wasBroken || problems.length > 0) listener.problemsChanged(uriOf(file));
      },
    });
  }

  /** Absolute paths. */
  get folders(): readonly string[] {
    return this.roots;
  }

  /** A broken project file keeps its last good state. Whatever was worked out from an earlier value is outdated. */
  get projects(): Projects {
    if (!this.current || performance.now() - this.current.madeAt > SETTINGS_KEPT_MS) {
      this.current = { projects: this.live.snapshot(), madeAt: performance.now() };
    }
    return this.current.projects;
  }

  forgetSettings(): void {
    this.current = undefined;
  }

  changeFolders({ added, removed }: WorkspaceFoldersChangeEvent): void {
    const gone = new Set(removed.map(({ uri }) => fileOf(uri)));
    this.roots = [...this.roots.filter((root) => !gone.has(root)), ...added.flatMap(({ uri }) => fileOf(uri) ?? [])];
  }

  /** An unsaved buffer counts as lying in the first folder. */
  placeOf(uri: string): string {
    return fileOf(uri) ?? path.join(this.home, path.posix.basename(URI.parse(uri).path));
  }

  get home(): string {
    return this.roots[0] ?? process.cwd();
  }
}

/** The absolute path of a `file:` URI. */
export function fileOf(uri: string): string | undefined {
  const parsed = URI.parse(uri);
  return parsed.scheme === 'file' ? path.resolve(parsed.fsPath) : undefined;
}

export function uriOf(file: string): string {
  return URI.file(file).toString();
}
