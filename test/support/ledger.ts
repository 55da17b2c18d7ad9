import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { signReceipt } from '../../server/src/engine/ledger/receipt/sign';
import { ensureKeyPair } from '../../server/src/host/ledger/keys';
import { gateproof } from './cli';
import { scratch } from './folders';
import { payloadOf } from './history';

const failure = (exception) =>
  `=== FAILURES ===\n___ test_total ___\nE       ${exception}\n=== short test summary info ===\nFAILED tests/test_price.py::test_total - ${exception}\n=== 1 failed, 722 passed in 3.10s ===\n`;

export const LOGS = {
  failure: failure('assert -1 == 3'),
  missingDependency: failure("ModuleNotFoundError: No module named 'yaml'"),
  coverageOnly: 'FAIL Required test coverage of 99% not reached. Total coverage: 63.64%\n=== 723 passed in 3.15s ===\n',
};

/** A record for each entry. The other pipeline called all of them falsified, because the patched run exited 1. */
export function recordFiles(patchedLogs: Record<string, string>) {
  const entries = Object.entries(patchedLogs);
  const run = (id, stage) => ({ log: `${id}/${stage}.log`, exitCode: 1 });
  const line = ([id]) =>
    JSON.stringify({ id, verdict: 'falsified', parent: run(id, 'parent'), patched: run(id, 'patched') });
  const logs = entries.flatMap(([id, log]) => [
    [`runs/${id}/parent.log`, `case ${id}\n${LOGS.failure}`],
    [`runs/${id}/patched.log`, `case ${id}, patched\n${log}`],
  ]);
  return { 'runs/records.jsonl': `${entries.map(line).join('\n')}\n`, ...Object.fromEntries(logs) };
}

/** Every other one is a coverage-only red. */
export function catches(count: number) {
  const logs = Array.from({ length: count }, (_, index) => (index % 2 ? LOGS.coverageOnly : LOGS.failure));
  return recordFiles(Object.fromEntries(logs.map((log, index) => [`case-${index}`, log])));
}

export const FROM_RECORDS = ['regrade', '--from', 'runs/records.jsonl'];

/** A folder with a key of its own, and the `receipts` command bound to both. */
export async function project(files = {}) {
  const cwd = scratch(files);
  const key = path.join(scratch(), 'key.pem');
  const pair = await ensureKeyPair(key);
  const argsOf = (args: string[]) => {
    const keyFlags = args[0] === 'verify' ? ['--public-key', `${key}.pub`] : ['--key', key];
    return ['receipts', ...args, ...keyFlags, '--format', 'json'];
  };
  const ledger = path.join(cwd, '.gateproof');
  const filesIn = (part: string) => readdirSync(path.join(ledger, part)).map((name) => path.join(ledger, part, name));
  return { cwd, key, pair, ledger, filesIn, argsOf, receipts: (...args: string[]) => gateproof(argsOf(args), { cwd }) };
}

/** The ledger of a gate that took the exit code for the verdict, and so signed every catch as falsified. */
export async function ledgerOfCatches(count: number) {
  const imported = await project(catches(count));
  imported.receipts(...FROM_RECORDS);
  const made = await project();
  cpSync(imported.ledger, made.ledger, { recursive: true, filter: (file) => path.basename(file) !== 'quarantine' });
  for (const file of made.filesIn('receipts')) {
    const statement = payloadOf(file);
    Object.assign(statement.predicate, { verdict: 'falsified', gate_reason: 'clean', supersedes: null });
    const { id, text } = signReceipt(statement, made.pair);
    rmSync(file);
    writeFileSync(path.join(made.ledger, 'receipts', `${id}.json`), text);
  }
  return made;
}

/** Changes a receipt's payload and leaves its signature. */
export function editPayload(file: string, edit: (payload: string) => string) {
  const envelope = JSON.parse(readFileSync(file, 'utf8'));
  const payload = Buffer.from(edit(Buffer.from(envelope.payload, 'base64').toString())).toString('base64');
  writeFileSync(file, JSON.stringify({ ...envelope, payload }));
}
