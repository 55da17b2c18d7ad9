import { expect, test } from 'vitest';
import { PROBE_REASONS, WATCHED_PATH_CHANGED } from '../../../server/src/engine/collector/reasons';
import { nextSteps, withoutFlags } from '../../../server/src/engine/evidence/offers';
import { placeholdersIn } from '../../../server/src/engine/evidence/placeholders';
import { REHEARSAL_REASONS } from '../../../server/src/engine/rehearse/reasons';
import { RUN_REASONS } from '../../../server/src/engine/test-log/reasons';

const REASONS = [PROBE_REASONS, REHEARSAL_REASONS, RUN_REASONS, { WATCHED_PATH_CHANGED }].flatMap(Object.values);

test("no reason's advice in the editor is one that only a terminal can follow", () => {
  // An admitted rehearsal gets no remedy of its reason's.
  for (const { id, remedy } of REASONS.filter((each) => each.id !== 'nothing-changed')) {
    expect(nextSteps({ reason: id }, remedy).advice, id).toMatch(/^[A-Z].*\.$/);
    expect(nextSteps({ reason: id }, remedy).advice, id).not.toMatch(/`--|`gateproof |JUnit/);
  }
});

test("a run's own advice is kept unless it spells out what a button does", () => {
  const adviceFor = (nextStep: string) =>
    nextSteps({ reason: 'control-did-not-write', nextStep, actions: [{ kind: 'arm' }] }, undefined).advice;
  expect(adviceFor("Mend the error in the armed run's output.")).toBe("Mend the error in the armed run's output.");
  expect(adviceFor('Name it with `--armed`.')).toContain('Name the real command');
});

test("a placeholder is found under any name, and a shell's array is none", () => {
  const command = ['sh', '-c', 'echo ${list[$i]}', 'T=[$T]', 'db://app:[masked]@host', 'key[$API_KEY]'];
  expect(placeholdersIn(command)).toEqual(['[$T]', '[masked]', '[$API_KEY]']);
});

test("the user's own flags stay in what happened", () => {
  const own = 'It ran `git push --force`. The source does not contain `--deploy`.';
  expect(withoutFlags(`${own} See \`gateproof doctor\`.`)).toBe(own);
});
