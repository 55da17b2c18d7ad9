import path from 'node:path';
import { projectFileIn, readProject, type Project } from './project';

/** Finds the project of many files while reading each folder and project file once. */
export class Projects {
  private readonly byFolder = new Map<string, Promise<Project | undefined>>();

  constructor(private readonly read: (file: string) => Promise<Project | undefined> = readProject) {}

  /** The project that applies in an absolute folder. */
  in(folder: string): Promise<Project | undefined> {
    let project = this.byFolder.get(folder);
    if (!project) this.byFolder.set(folder, (project = this.lookUp(folder)));
    return project;
  }

  private async lookUp(folder: string): Promise<Project | undefined> {
    const file = projectFileIn(folder);
    if (file !== undefined) return this.read(file);
    const parent = path.dirname(folder);
    return parent === folder ? undefined : this.in(parent);
  }
}
