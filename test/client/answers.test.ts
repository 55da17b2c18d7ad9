import { expect, test } from 'vitest';
import { Answers } from '../../client/src/answers';

test('a typed command is offered again, and never stored', async () => {
  const stored = new Map();
  const state = {
    get: (key) => stored.get(key),
    update: (key, value) => stored.set(key, value),
    keys: () => [...stored.keys()],
  };
  const answers = new Answers(state);
  await answers.set('safeCommand', 'API_TOKEN=hush bash job.sh', '/srv');
  await answers.set('livePath', '/srv/live.json', 'collect.py');
  expect(answers.get('safeCommand', '/srv')).toBe('API_TOKEN=hush bash job.sh');
  expect([...stored.values()].filter(Boolean)).toEqual(['/srv/live.json']);
  await answers.forgetAll();
  expect(answers.get('safeCommand', '/srv')).toBeUndefined();
});
