import { CST, Lexer, parseAllDocuments } from 'yaml';
import type { Span } from '../../text/span';
import { azureBlocks } from './azure';
import type { EmbeddedShell } from './block';
import { containerBlocks } from './containers';
import { gitlabBlocks } from './gitlab';
import { unreadShell } from './unread';
import { workflowBlocks } from './workflow';
import { YamlReader } from './yaml-nodes';

const CI_NAME = /(\.github[\\/]workflows[\\/].*|action|gitlab-ci|azure-pipelines)\.ya?ml$/i;
const CI_SECTION = /^(?:jobs|runs|stages):[ \t]{0,80}\r?$/m;

/** The shell in a workflow, a composite action, a GitLab or Azure pipeline, a manifest or a Compose file. The shape decides which, not the name. */
export function shellInYaml(fileName: string, text: string, isNamed = false): EmbeddedShell {
  const documents = parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false, logLevel: 'silent' });
  const readers = documents.map((document) => new YamlReader(document));
  const ciBlocks = readers.flatMap((yaml) => {
    const steps = workflowBlocks(text, yaml);
    const jobs = steps.length > 0 ? steps : gitlabBlocks(text, yaml);
    return jobs.length > 0 ? jobs : azureBlocks(text, yaml);
  });
  // Many a .yml file is a template that is not YAML yet. Only a CI file's errors hide anything from us.
  const isCiFile = ciBlocks.length > 0 || CI_NAME.test(fileName.slice(-256)) || CI_SECTION.test(text);
  const error = isCiFile ? documents.flatMap((document) => document.errors)[0] : undefined;
  const containers = readers.flatMap((yaml) => (yaml.document.errors.length > 0 ? [] : containerBlocks(text, yaml)));
  const blocks = [...ciBlocks, ...containers];
  // Someone who names a file expects all its shell to be checked. In a folder most YAML is none of ours.
  const unread = isNamed ? unreadShell(text, readers, blocks) : undefined;
  return {
    blocks,
    comments: text.includes('gateproof:') ? commentsIn(text) : [],
    incomplete: error ? { offset: error.pos[0], why: `it is not valid YAML (${error.message})` } : unread,
  };
}

function commentsIn(text: string): Span[] {
  const comments: Span[] = [];
  let offset = 0;
  let isScalar = false;
  for (const token of new Lexer().lex(text)) {
    // The lexer announces these with a character that is not in the text.
    const isMarker: boolean = !isScalar && (token === CST.SCALAR || token === CST.DOCUMENT || token === CST.FLOW_END);
    if (!isScalar && token.startsWith('#')) comments.push({ start: offset, end: offset + token.length });
    if (!isMarker) offset += token.length;
    isScalar = isMarker && token === CST.SCALAR;
  }
  return comments;
}
