import type { TextDocument } from 'vscode-languageserver-textdocument';
import { Checker, type CheckedText } from '../../app/check/checker';
import type { TextToCheck } from '../../app/check/open-document';
import type { ServerContext } from '../feature';

/** One analysis of each version of an open document serves its diagnostics, hovers, fixes and colours. */
export class Analyses {
  private cache = new WeakMap<TextDocument, { version: number; checked: Promise<CheckedText | undefined> }>();
  private current?: Checker;

  constructor(private readonly context: ServerContext) {}

  get checker(): Checker {
    const { workspace } = this.context;
    const { projects, home } = workspace;
    if (this.current?.projects !== projects) {
      // A baseline that cannot be read gets a diagnostic of its own.
      this.current = new Checker({ isEditing: true, cwd: home, projects, onBadBaseline: () => undefined });
    }
    return this.current;
  }

  /** `undefined` for a document that has no rules, or that was edited meanwhile. */
  async of(document: TextDocument): Promise<CheckedText | undefined> {
    let entry = this.cache.get(document);
    if (entry?.version !== document.version) {
      entry = { version: document.version, checked: this.check(this.inputOf(document)) };
      this.cache.set(document, entry);
    }
    const checked = await entry.checked;
    return entry.version === document.version ? checked : undefined;
  }

  inputOf(document: TextDocument): TextToCheck {
    return {
      file: this.context.workspace.placeOf(document.uri),
      text: document.getText(),
      languageId: document.languageId,
    };
  }

  clear(): void {
    this.cache = new WeakMap();
  }

  private async check(input: TextToCheck): Promise<CheckedText | undefined> {
    const { checker } = this;
    return (await checker.isExcluded(input.file)) ? undefined : checker.check(input);
  }
}
