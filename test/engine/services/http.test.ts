import { expect, test } from 'vitest';
import { credentialsIn, effectOf } from '../../../server/src/engine/services/http';

const FORM = { 'content-type': 'application/x-www-form-urlencoded' };

function request(line: string, content: unknown = '', headers = {}) {
  const [method, target] = line.split(' ') as [string, string];
  const body = Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
  return { method, target, body, bodyBytes: body.length, headers: Object.entries<string>(headers) };
}

test.each<[string, string, unknown?, object?]>([
  ['reads', 'GET /items'],
  ['reads', 'HEAD /items'],
  ['reads', 'PROPFIND /dav', '<propfind/>'],
  ['reads', 'GET /items', '', { upgrade: 'h2c' }],
  ['reads', 'GET /?Action=DescribeInstances'],
  ['reads', 'GET /w/api.php?action=query'],
  ['reads', 'GET /search?query=mutation'],
  ['reads', 'GET /graphql'],
  ['reads', 'POST /', 'Action=ListUsers&Version=1', FORM],
  ['reads', 'POST /', '{}', { 'x-amz-target': 'DynamoDB_20120810.Scan' }],
  ['reads', 'POST /a.git/git-upload-pack', '0000', { 'content-type': 'application/x-git-upload-pack-request' }],
  ['reads', 'POST /oauth/token', 'grant_type=client_credentials', FORM],
  ['reads', 'POST /graphql', { query: 'query { mutations { id } }' }],
  ['reads', 'POST /api', [{ query: '{ a }' }, { query: '{ b }', variables: {} }]],
  ['reads', 'POST /graphql', { query: 'query A { a } mutation B { b }', operationName: 'A' }],
  ['reads', 'POST /logs/_search?q=1', { query: { match_all: {} } }],
  ['changes', 'DELETE /items/7'],
  ['changes', 'PUT /logs/_search'],
  ['changes', 'PURGE /items'],
  ['changes', 'POST /items'],
  ['changes', 'GET /items/7', '', { 'x-http-method-override': 'DELETE' }],
  ['changes', 'GET /items/7?a=1;_method=delete'],
  ['changes', 'GET /items/7?action=delete'],
  ['changes', 'GET /?Action=TerminateInstances'],
  ['changes', 'POST /?Action=ListUsers', 'Action=DeleteUser', FORM],
  ['changes', 'POST /', 'Action=Listen', FORM],
  ['changes', 'POST /', '{}', { 'x-amz-target': 'DynamoDB_20120810.DeleteItem' }],
  ['changes', 'POST /a.git/git-receive-pack'],
  ['changes', 'POST /oauth/token', 'grant_type=refresh_token', FORM],
  ['changes', 'POST /clients', { grant_type: 'client_credentials' }],
  ['changes', 'POST /graphql', { query: '# query\nmutation { a }' }],
  ['changes', 'POST /graphql', [{ query: '{ a }' }, { query: 'mutation { b }' }]],
  ['changes', 'POST /graphql', { query: 'query A { a } mutation B { b }' }],
  ['changes', 'POST /graphql?query=mutation{a}', { query: '{ a }' }],
  ['changes', 'GET /graphql?query=mutation%7Ba%7D'],
  ['changes', 'POST /saved-searches', { name: 'mine', query: '{ a }' }],
  ['changes', 'POST /sql', { query: 'delete from t' }],
  ['changes', 'POST /logs/_search/../_delete_by_query'],
  ['changes', 'POST /..%2F_bulk%3F/_search'],
  ['unknown', 'GET /live', '', { upgrade: 'websocket' }],
  ['unknown', 'POST /a.B/Get', '', { 'content-type': 'application/grpc+proto' }],
  ['unknown', 'POST /graphql', { extensions: { persistedQuery: {} } }],
  ['unknown', 'POST /graphql', { query: 'subscription { a }' }],
])('%s: %s %j', async (expected, line, body, headers) => {
  expect(await effectOf(request(line, body, headers), ['/*/_search', '/logs/_search/**'])).toBe(expected);
});

test('a read that is too long to look at whole is not sent', async () => {
  expect(await effectOf({ ...request('GET /', 'start'), bodyBytes: 1e9 }, [])).toBe('unknown');
});

test('credentials are found in headers, the query and a form', () => {
  const headers = {
    authorization: `Basic ${btoa('ann:first')}`,
    'x-api-key': 'second',
    cookie: 'id=third-one; a=b',
    accept: 'text',
    ...FORM,
  };
  expect(credentialsIn(request('POST /?access_token=fourth&page=2', 'password=fifth&key=a.txt', headers))).toEqual([
    btoa('ann:first'),
    'first',
    'second',
    'third-one',
    'fourth',
    'fifth',
  ]);
});
