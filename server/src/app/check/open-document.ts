import { mayRunTests } from '../../engine/check/analysis/exit-codes/runners';
import { scriptParts, type Document } from '../../engine/check/document';
import { isTemplateName, type DocumentKind, type HostLanguage } from '../../engine/check/kind';
import type { EmbeddedShell } from '../../engine/check/embedded/block';
import { withNested } from '../../engine/check/embedded/nested';
import { plainText } from '../../engine/text/line-ends';

export interface TextToCheck {
  /** Absolute. The file need not exist: its place decides the project, and its name the language. */
  readonly file: string;
  readonly text: string;
  /** What the text was decoded from, where it comes from a file. */
  readonly bytes?: Uint8Array;
  readonly languageId?: string;
  readonly typedByAgent?: boolean;
  /** Whether the user asked for this very file. */
  readonly isNamed?: boolean;
}

type Parts = Omit<Document, 'plain' | 'isCrlf'>;

const NO_SHELL: EmbeddedShell = { blocks: [], comments: [] };
const SHELL_KEY = /(?:\brun|\bbash|script\w{0,7}|commands?|entrypoint|args|test)["']?[ \t]{0,8}:/i;
/** Every rule about shell text needs one of these, which YAML can also spell as an escape. */
const ACTIVE_IN_YAML = /<<|[`$"']|\\[xuU]|gateproof:/;

/** Takes a text apart. A parser is loaded and run only when the text holds something that a rule could report. */
export async function openDocument(input: TextToCheck, kind: DocumentKind, isCollector: boolean): Promise<Document> {
  const { plain, isCrlf } = plainText(input.text);
  const parts: Parts =
    kind.language === 'shell'
      ? scriptParts(plain.text, kind.dialect, {
          typedByAgent: input.typedByAgent,
          isTemplate: isTemplateName(input.file),
        })
      : await partsOf({ ...input, text: plain.text }, kind.language, isCollector);
  const blocks = withNested(parts.blocks);
  const { script, python, comments } = parts;
  const incomplete = (kind.language === 'python' ? undefined : unsplitLines(plain.text)) ?? parts.incomplete;
  return { plain, isCrlf, script, python, comments, blocks, incomplete };
}

/** To a parser such a file is one line, and often one comment. */
function unsplitLines(text: string): Document['incomplete'] {
  const feed = text.indexOf('\n');
  const isOneLine = feed < 0 || feed === text.length - 1;
  return isOneLine && /\r./.test(text) ? { offset: 0, why: 'its lines end in a carriage return alone' } : undefined;
}

async function partsOf(input: TextToCheck, language: HostLanguage | 'python', isCollector: boolean): Promise<Parts> {
  const { text } = input;
  if (language !== 'python') return shellIn(input, language);
  if (!isCollector && !text.includes('gateproof:') && !mayRunTests({ text })) return NO_SHELL;
  const { loadPythonParser } = await import('../../host/python-parser');
  const python = (await loadPythonParser()).parse(text);
  return { blocks: [], comments: python.comments, python };
}

async function shellIn({ file, text, isNamed }: TextToCheck, language: HostLanguage): Promise<EmbeddedShell> {
  switch (language) {
    case 'dockerfile':
      return (await import('../../engine/check/embedded/dockerfile')).shellInDockerfile(text);
    case 'markdown':
      return (await import('../../engine/check/embedded/markdown')).shellInMarkdown(text);
    case 'just':
      return (await import('../../engine/check/embedded/justfile')).shellInJustfile(text);
    case 'yaml': {
      const mayBeReported = SHELL_KEY.test(text) && (ACTIVE_IN_YAML.test(text) || mayRunTests({ text }));
      return mayBeReported || (isNamed && ACTIVE_IN_YAML.test(text))
        ? (await import('../../engine/check/embedded/yaml')).shellInYaml(file, text, isNamed)
        : NO_SHELL;
    }
  }
}
