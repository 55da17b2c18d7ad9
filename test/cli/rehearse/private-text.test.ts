import { expect, test } from 'vitest';
import { stage } from './stage';

test('a copy of a private file has no diff, and a file written beside it has', (context) => {
  const place = stage(context, {
    'work/people.csv': 'name,card number\nbob,4111111111111111\n',
    'work/job.sh': 'sort people.csv > sorted.csv\necho "sorted two lines" > run.txt\n',
  });
  place.shell('chmod 600 people.csv');
  const { changes, runs } = place.rehearse('--', 'bash', 'job.sh');
  expect(changes.map(({ noDiff }) => noDiff)).toEqual([undefined, 'it holds the text of a private file']);
  expect(JSON.stringify(runs)).not.toContain('4111');
});

test('a password among the answers is masked, and the other answers are not', (context) => {
  const place = stage(context, {
    'work/answers': 'production\nSt1aaXq9w2zz\n',
    'work/job.sh': 'read -r place; read -rs word; echo "$place $word"\n',
  });
  expect(place.rehearse('--stdin', 'answers', '--', 'bash', 'job.sh').runs[0].stdoutTail).toBe('production [masked]\n');
});
