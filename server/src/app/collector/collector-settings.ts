import path from 'node:path';
import { DEFAULT_COLLECTOR_SETTINGS, type CollectorSettings } from '../../engine/config/collector-settings';
import type { CollectorEntry } from '../../engine/config/schema';
import { declaresCollector } from '../../engine/check/collector-file';
import { kindOf } from '../../engine/check/kind';
import { sha256 } from '../../engine/text/digest';
import { loadProject, projectPath, type Project } from '../../host/files/project';

export interface SettingsForFile {
  readonly settings: CollectorSettings;
  /** Of the entry as written, without its list of files: moving the project or reformatting the file keeps it. */
  readonly settingsSha256: string;
  /** Whether the project file lists the file as a collector. */
  readonly listed: boolean;
  readonly project: Project | undefined;
}

/** What the nearest project file says of an absolute path, or the defaults. */
export async function settingsFor(file: string): Promise<SettingsForFile> {
  return settingsIn(await loadProject(path.dirname(file)), file);
}

export function settingsIn(project: Project | undefined, file: string): SettingsForFile {
  const entry = entryFor(project, file);
  const settings = project && entry ? resolveEntry(entry, project.root) : DEFAULT_COLLECTOR_SETTINGS;
  // The schema fixes the order of the keys.
  return { settings, settingsSha256: sha256(JSON.stringify({ ...entry, files: undefined })), listed: !!entry, project };
}

export function isListed(project: Project | undefined, file: string): boolean {
  return entryFor(project, file) !== undefined;
}

/** Whether the file gets the collector rules. */
export function isCollector(project: Project | undefined, file: string, text: string, languageId?: string): boolean {
  if (isListed(project, file)) return true;
  if (!declaresCollector(path.basename(file), text)) return false;
  const language = kindOf(file, text, languageId)?.language;
  return language === 'python' || language === 'shell';
}

function entryFor(project: Project | undefined, file: string): CollectorEntry | undefined {
  return project?.config.collectors?.find((entry) => project.matches(entry.files, file));
}

function resolveEntry({ files: _files, ...entry }: CollectorEntry, root: string): CollectorSettings {
  const absolute = (written: string): string => projectPath(root, written);
  const { live, interpreter, allow = [], watch = [], artifacts = [] } = entry;
  return {
    ...DEFAULT_COLLECTOR_SETTINGS,
    ...entry,
    live: live && absolute(live),
    interpreter: interpreter && /[\\/]/.test(interpreter) ? absolute(interpreter) : interpreter,
    allow: allow.map(absolute),
    watch: watch.map(absolute),
    artifacts: artifacts.map((artifact) => ({
      path: absolute(artifact.path),
      deployed: artifact.deployed && absolute(artifact.deployed),
    })),
  };
}
