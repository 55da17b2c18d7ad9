import path from 'node:path';
import { expect, test } from 'vitest';
import { stage } from '../../../cli/rehearse/stage';
import { need } from '../../../support/tools';

const FILES = { 'work/a': '1', 'work/b': '2' };
const PLAY = `- hosts: localhost
  gather_facts: false
  tasks:
    - { file: { path: a, state: absent }, check_mode: false }
    - { command: rm b, check_mode: false }
`;
const GO = `package main

import ("os"; "os/exec")

func main() {
	done := make(chan error)
	go func() { done <- os.Remove("a") }()
	<-done
	exec.Command("rm", "b").Run()
}
`;

test.for([
  ['ruby', 'job.rb', "File.delete('a')\nsystem('rm', 'b')", /ruby job\.rb$/],
  ['make', 'job.mk', 'all:\n\t$(file >a,x)\n\trm b\n', /make -f job\.mk$/],
  ['go', 'job.go', GO, /\/job$/],
  ['ansible-playbook', 'job.yml', PLAY, /python.*AnsiballZ_file\.py$/],
] as const)(
  '%s: each change names its program, and the line that started it',
  ([tool, file, text, program], context) => {
    const words = { ruby: '', make: '-f', go: 'run', 'ansible-playbook': '--check' }[tool];
    const start = `export LC_ALL=C.UTF-8 PATH=${path.dirname(need(context, tool))}:$PATH\n${tool} ${words} ${file}\n`;
    const place = stage(context, { ...FILES, [`work/${file}`]: text, 'work/start.sh': start });
    // A cold cache would have the standard library built in each run.
    if (tool === 'go') place.shell(`${need(context, 'go')} build -o /dev/null job.go`);
    const { changes } = place.rehearse('--', 'bash', 'start.sh');
    const cause = { path: 'start.sh', line: 2 };
    expect(changes.map((change) => ({ ...change, program: change.program.join(' ') }))).toMatchObject([
      { path: 'a', program: expect.stringMatching(program), cause },
      { path: 'b', program: 'rm b', cause },
    ]);
  },
);

test('a program that Ruby cannot find is a missing step, unless it is only looked for', (context) => {
  const ruby = need(context, 'ruby');
  const place = stage(context, {
    'work/step.rb': 'system("no-such-sync tray")\n',
    'work/check.rb':
      'puts "fast" if system("no-such-sync --version 2>/dev/null")\nsystem("no-such-zip -V") && puts("zip")\n',
  });
  expect(['step.rb', 'check.rb'].map((file) => place.rehearse('--', ruby, file).status)).toEqual([3, 0]);
});
