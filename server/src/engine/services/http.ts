import picomatch from 'picomatch';
import { isSecretName } from '../run/mask/recognise';
import { bodyExcerpt, excerpt } from './excerpt';
import type { Described } from './traffic';

export interface HttpRequest {
  readonly method: string;
  /** The path with its query. */
  readonly target: string;
  /** Names are in lower case. A header that came twice is here twice. */
  readonly headers: readonly (readonly [name: string, value: string])[];
  /** It is only the start where `bodyBytes` is more. */
  readonly body: Buffer;
  readonly bodyBytes: number;
}

export type Effect = 'reads' | 'changes' | 'unknown';

/** A read is looked at whole before any of it is sent. */
export const LONGEST_READ_BODY = 16 * 1024 * 1024;

const READING_METHOD = /^(?:GET|HEAD|OPTIONS|PROPFIND)$/i;
const METHOD_OVERRIDE = /^(?:x-(?:http-)?method(?:-override)?|_method|_httpmethod)$/i;
const READING_AWS_ACTION = /^(?:Batch)?(?:Describe|List|Get|Query|Scan|Search|Lookup|View|AssumeRole)(?![a-z])/;
/** Web applications use a lower-case `action` for reads as well, so there only a known verb counts. */
const CHANGING_ACTION = /^(?:create|delete|destroy|drop|purge|remove|update|restart|stop|terminate)(?![a-z])/;

/** The one table of which HTTP requests are reads. `postGlobs` are the paths that the user declared to be. */
export async function effectOf(request: HttpRequest, postGlobs: readonly string[]): Promise<Effect> {
  const { method, target, body, bodyBytes } = request;
  const path = target.replace(/\?.*/s, '');
  if (headerOf(request, 'content-type').startsWith('application/grpc')) return 'unknown';
  const fields = fieldsOf(request);
  const overrides = [...request.headers, ...fields].filter(([name]) => METHOD_OVERRIDE.test(name));
  const actions = awsActions(request);
  const namesChange =
    overrides.some(([, value]) => !READING_METHOD.test(value)) ||
    fields.some(([name, value]) => name === 'action' && CHANGING_ACTION.test(value));
  if (namesChange) return 'changes';

  const isDeclared = method === 'POST' && isPlainPath(path) && picomatch.isMatch(path, [...postGlobs], { dot: true });
  const isWhole = body.length >= bodyBytes;
  if (!READING_METHOD.test(method) && method !== 'POST') return 'changes';
  const graphql = isWhole ? await graphqlEffect(request, path) : undefined;
  if (graphql === 'changes') return graphql;
  if (!isDeclared && actions.some((action) => !READING_AWS_ACTION.test(action))) return 'changes';
  const isRead =
    method !== 'POST' ||
    isDeclared ||
    graphql === 'reads' ||
    actions.length > 0 ||
    (path.endsWith('/git-upload-pack') && headerOf(request, 'content-type').endsWith('git-upload-pack-request')) ||
    (/token/i.test(path) && grantsOf(request).join() === 'client_credentials');
  if (!isRead) return graphql ?? 'changes';
  return isWhole && !upgradeOf(request) ? 'reads' : 'unknown';
}

/** An offer of HTTP/2 is none, since the request stands without it. */
export function upgradeOf(request: HttpRequest): string | undefined {
  const protocol = headerOf(request, 'upgrade');
  return protocol === '' || protocol === 'h2c' ? undefined : protocol;
}

export function describe(request: HttpRequest): Described {
  const isGrpc = headerOf(request, 'content-type').startsWith('application/grpc');
  const remark = upgradeOf(request) ?? (isGrpc ? 'gRPC' : awsActions(request)[0]);
  const body = isGrpc ? undefined : bodyExcerpt(request.body, request.bodyBytes);
  const summary = `${excerpt(`${request.method} ${request.target}`)}${remark ? ` (${excerpt(remark)})` : ''}`;
  return { summary, ...(body !== undefined && { body }) };
}

/** An empty success, in the shape that this kind of client can read. */
export function madeUpAnswer(request: HttpRequest): { readonly type: string; readonly text: string } {
  const [action] = fieldsOf(request).flatMap(([name, value]) =>
    name === 'Action' && /^\w+$/.test(value) ? value : [],
  );
  if (action) return { type: 'text/xml', text: `<${action}Response><${action}Result/></${action}Response>` };
  if (/^AWS4-.*\/s3\/aws4_request/.test(headerOf(request, 'authorization'))) return { type: 'text/xml', text: '' };
  return { type: 'application/json', text: /graphql/i.test(request.target) ? '{"data":{}}' : '{}' };
}

export function credentialsIn(request: HttpRequest): string[] {
  const inHeaders = request.headers.flatMap(([name, value]) => {
    if (name === 'cookie') return value.split(';').flatMap((pair) => /=(.{8,})/.exec(pair)?.[1] ?? []);
    if (!name.endsWith('authorization')) return isSecretName(name, false) && !/idempotency/.test(name) ? [value] : [];
    const token = value.replace(/^\w+ +/, '');
    if (value.startsWith('AWS4-')) return /Credential=(\w+)/.exec(value)?.[1] ?? [];
    const [user = '', password] = /^Basic /i.test(value) ? Buffer.from(token, 'base64').toString().split(/:(.*)/s) : [];
    return [token, password || user];
  });
  const inFields = fieldsOf(request).flatMap(([name, value]) =>
    isSecretName(name, value.length >= 16 && !value.includes('/')) ? value : [],
  );
  return [...inHeaders, ...inFields].filter(Boolean);
}

function headerOf({ headers }: HttpRequest, wanted: string): string {
  return headers.flatMap(([name, value]) => (name === wanted ? value : [])).join(', ');
}

/** Of the query, and of a form. */
function fieldsOf(request: HttpRequest): [string, string][] {
  const query = /\?(.*)/s.exec(request.target)?.[1];
  const isForm = request.bodyBytes > 0 && /x-www-form-urlencoded/i.test(headerOf(request, 'content-type'));
  // Some servers also split at a semicolon.
  return [query, isForm && request.body.toString()].flatMap((text) =>
    text ? [...new URLSearchParams(text.replace(/;(?=\w+=)/g, '&'))] : [],
  );
}

function awsActions(request: HttpRequest): string[] {
  const targets = request.headers.flatMap(([name, value]) =>
    name === 'x-amz-target' ? value.replace(/^[\w.]*\./, '') : [],
  );
  return [...targets, ...fieldsOf(request).flatMap(([name, value]) => (name === 'Action' ? value : []))];
}

function grantsOf(request: HttpRequest): unknown[] {
  const inForm = fieldsOf(request).flatMap(([name, value]) => (name === 'grant_type' ? value : []));
  return [...inForm, ...objectsIn(request).flatMap((object) => object['grant_type'] ?? [])];
}

/** The server may resolve these to a path that the glob does not cover. */
function isPlainPath(path: string): boolean {
  return !/(?:^|\/|%2f)(?:\.|%2e){2}|\\|%5c|;/i.test(path);
}

/** The JSON body, or its items. */
function objectsIn({ body }: HttpRequest): Readonly<Record<string, unknown>>[] {
  try {
    const items: unknown[] = body.length > 0 ? [JSON.parse(body.toString()) as unknown].flat() : [];
    return items.map((item) => ({ ...(typeof item === 'object' && item) }));
  } catch {
    return [];
  }
}

const GRAPHQL_FIELDS = new Set(['query', 'variables', 'operationName', 'extensions']);

/** Gives nothing for a request that is not GraphQL. A saved search may have a `query` too, among other fields. */
async function graphqlEffect(request: HttpRequest, path: string): Promise<Effect | undefined> {
  const isGraphqlPath = /graphql|\bgql\b/i.test(path);
  const isBare = headerOf(request, 'content-type').startsWith('application/graphql');
  const inBody = isBare ? [{ query: request.body.toString() }] : objectsIn(request);
  const inFields = fieldsOf(request).flatMap(([name, query]) => (name === 'query' && isGraphqlPath ? { query } : []));
  const calls: Readonly<Record<string, unknown>>[] = [...inBody, ...inFields];
  if (!calls.some(({ query }) => typeof query === 'string')) return isGraphqlPath ? 'unknown' : undefined;
  const { operationsIn } = await import('./graphql');
  const kinds = calls.flatMap((call) => {
    const { query, operationName } = call;
    const operations = typeof query === 'string' ? operationsIn(query, operationName) : [];
    const isPlain = isGraphqlPath || Object.keys(call).every((key) => GRAPHQL_FIELDS.has(key));
    return operations.length > 0 && isPlain ? operations : 'none';
  });
  if (kinds.includes('mutation')) return 'changes';
  if (kinds.every((kind) => kind === 'query')) return 'reads';
  return isGraphqlPath || kinds.includes('subscription') ? 'unknown' : undefined;
}
