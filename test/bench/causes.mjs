import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gateproof, medians, ratio, timed } from './measure.mjs';

const job = (steps, files) => `import pathlib
def step(total, number):
    return (total + number * number) % 1000003
total = 0
for number in range(${steps}):
    total = step(total, number)
for number in range(${files}):
    pathlib.Path(f"out/{number}.txt").write_text(str(total))
`;

export function causes(_peers, cwd) {
  const out = path.join(cwd, 'out');
  // A version manager's shim would pad the plain run.
  const python = [execFileSync('python3', ['-c', 'import sys; print(sys.executable)']).toString().trim(), 'job.py'];
  const run = (command, exits) => () => {
    rmSync(out, { recursive: true, force: true });
    mkdirSync(out);
    return timed(command, { cwd, exits });
  };
  // A job that watched the clock would hide a tracer's cost, so its steps are counted out beforehand.
  const trial = 3_000_000;
  writeFileSync(path.join(cwd, 'job.py'), job(trial, 0));
  const [trialMs] = medians(9, [run(python, [0])]);
  writeFileSync(path.join(cwd, 'job.py'), job(Math.round((trial * 1000) / trialMs), 2000));
  const [plain, refusal] = medians(15, [run(python, [0]), run(gateproof('rehearse', '--', ...python), [2])]);
  return [ratio('Refusing a Python job of 1 s and 2,000 files, with its line, over the plain run', refusal, plain, 4)];
}
