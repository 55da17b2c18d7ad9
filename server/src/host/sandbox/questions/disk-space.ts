import { statfsSync, type StatsFs } from 'node:fs';
import { ancestors, statIfPresent } from '../../files/paths';
import { pathsOf, programOf, type CallReader } from '../strace';
import { INTERPRETER } from './opened-files';
import { SUSPECTED, type Comparison } from './question';

/** The code of a fault that answering for the disk of its path mends. */
export const OTHER_DISK = 'STATFS';

const BLOCK_BYTES = 4096;
/** Programs ask what kind of file system these are, and not how full. */
const KERNEL_PLACE = /^\/(?:proc|sys|dev|selinux)(?:\/|$)/;
/** It only asks whether its folders lie on a network. */
const ASKS_FOR_THE_KIND = /^cargo/;
/** Every walk of a folder calls `fstatfs`, so it is traced only in a closer look. */
const ASKS_BY_DESCRIPTOR = /\bfstatv?fs\b/;

/**
 * A layer reports the space of our own file system. So strace overwrites every answer with the figures of one real
 * disk: the first seven fields of a 64-bit `struct statfs`.
 */
export function answerForDisk(folder: string): string[] {
  const real = realDisk(folder);
  if (!real) return [];
  const blocks = [real.blocks, real.bfree, real.bavail].map((count) => Math.round((count * real.bsize) / BLOCK_BYTES));
  const fields = BigUint64Array.from([real.type, BLOCK_BYTES, ...blocks, real.files, real.ffree], BigInt);
  return [`inject=?statfs,?fstatfs:poke_exit=@arg2=${Buffer.from(fields.buffer).toString('hex')}`];
}

/** Compares each answer's size with that of the real disk. */
export function watchDiskSpace(reader: CallReader): Comparison {
  const answers = new Map<string, { readonly program: string; readonly bytes: number }>();
  reader.on(['statfs', 'fstatfs'], (call) => {
    if (call.name === 'fstatfs' && !INTERPRETER.test(programOf(call))) return;
    const [program, [file]] = [programOf(call), pathsOf(call)];
    if (call.error || !file || ASKS_FOR_THE_KIND.test(program)) return;
    if (KERNEL_PLACE.test(file) && program !== 'df' && program !== 'stat') return;
    const field = (name: string): number => Number(new RegExp(`f_${name}=(\\d+)`).exec(call.args)?.[1]);
    answers.set(file, { program, bytes: field('blocks') * field('frsize') });
  });
  return ({ opened, lookedClosely, mayRepeat }) => {
    if (!lookedClosely && mayRepeat && ASKS_BY_DESCRIPTOR.test(opened.scripts()))
      return [{ code: SUSPECTED, detail: 'It may ask how full the disk of an open file is.' }];
    const asked = [...answers].map(([file, answer]) => ({ file, ...answer, realBytes: sizeOf(realDisk(file)) }));
    const isOneDisk = new Set(asked.map(({ realBytes }) => realBytes)).size === 1;
    return asked
      .filter(({ bytes, realBytes }) => !(Math.abs(bytes - realBytes) <= realBytes / 1000))
      .map(({ file, program }) => ({
        code: isOneDisk ? OTHER_DISK : 'ENOTSUP',
        path: file,
        detail: `\`${program || 'It'}\` asked how full ${file} is, and the sandbox can answer for only one disk in a run.`,
      }));
  };
}

function sizeOf(disk: StatsFs | undefined): number {
  return disk ? disk.blocks * disk.bsize : 0;
}

/** A path that the run made lies on the disk of the folder above it. */
function realDisk(file: string): StatsFs | undefined {
  try {
    return statfsSync([...ancestors(file)].find(statIfPresent) ?? '/');
  } catch {
    return undefined;
  }
}
