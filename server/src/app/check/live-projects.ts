import { statIfPresent } from '../../host/files/paths';
import { readProject, type Project } from '../../host/files/project';
import { Projects } from '../../host/files/projects';
import { Poller } from '../evidence/poller';

export interface ProjectListener {
  /** A project file that was read before has changed or gone. */
  changed(): void;
  /** A project file was read for the first time, or anew. */
  read(file: string): void;
}

interface Known {
  readonly stamp: string;
  readonly project: Promise<Project | undefined>;
}

/** Project files for a process that outlives edits to them. While one is broken, its last good state stays in force. */
export class LiveProjects {
  private readonly known = new Map<string, Known>();
  private readonly poller = new Poller((file) => this.changed(file));

  constructor(private readonly listener: ProjectListener) {}

  /** A view that reads each folder once. */
  snapshot(): Projects {
    return new Projects((file) => this.read(file));
  }

  /** Whether settings from this file are in force, which they are not if it was never valid. */
  async hasSettings(file: string): Promise<boolean> {
    return statIfPresent(file) !== undefined && (await this.read(file)) !== undefined;
  }

  private read(file: string): Promise<Project | undefined> {
    const stats = statIfPresent(file);
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
    const earlier = this.known.get(file);
    if (earlier?.stamp === stamp) return earlier.project;
    this.poller.add(file);
    const project = readProject(file).catch(() => earlier?.project);
    this.known.set(file, { stamp, project });
    this.listener.read(file);
    return project;
  }

  private changed(file: string): void {
    if (statIfPresent(file)) {
      void this.read(file);
    } else {
      this.poller.remove(file);
      this.known.delete(file);
    }
    this.listener.changed();
  }
}
