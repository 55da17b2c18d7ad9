import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { collectorView } from '../../../server/src/engine/evidence/collector-view';
import { evidencePage } from '../../../server/src/engine/evidence/page';
import { sha256 } from '../../../server/src/engine/text/digest';
import { evidenceHover, verdictLine } from '../../../server/src/report/evidence/inline';
import { gateEvidence, probeEvidence } from '../../support/stored-evidence';

const PATHS = {
  collector: '/p/collect.py',
  suite: '/p/suite.py',
  artifact: '/p/lib.py',
  settings: '/p/gateproof.json',
};
type Part = keyof typeof PATHS;

/** A project in which each file is at some version, and the ledger that its runs have filled. */
class Project {
  readonly versions = { collector: [0], suite: [0], artifact: [0], settings: [0] };
  readonly history = [];
  /** What each run saw and decided, oldest first. The properties are stated over this. */
  readonly runs = [];
  unsaved?: Part;
  private edits = 0;

  get now() {
    return Object.fromEntries(Object.entries(this.versions).map(([part, stack]) => [part, stack.at(-1)]));
  }

  do(step: string) {
    const [verb, word] = step.split(' ') as [string, Part];
    if (verb === 'edit') this.versions[word].push(++this.edits);
    if (verb === 'undo' && this.versions[word].length > 1) this.versions[word].pop();
    this.unsaved = verb === 'type' ? word : undefined;
    if (verb === 'probe') this.record(word);
    if (verb === 'gate') this.record('admitted', word);
    // A cancelled gate records only a change that it saw.
    if (step === 'cancel harm') this.record('admitted', 'failed');
    return this;
  }

  get view() {
    const records = { key: PATHS.collector, name: 'collect.py', history: this.history, pairs: [], hasSuite: true };
    const partOf = (file) => Object.keys(PATHS).find((part) => PATHS[part] === file);
    return collectorView(records, {
      file: (file) =>
        partOf(file) === this.unsaved
          ? { kind: 'edited' }
          : { kind: 'present', sha256: this.digest(partOf(file)).sha256 },
      nameOf: (file) => file,
      projectFile: PATHS.settings,
      settingsSha256: this.digest('settings').sha256,
    });
  }

  private digest(part: string) {
    return { sha256: sha256(`${part} ${this.now[part]}`), bytes: 1, lines: 1 };
  }

  private record(verdict: string, gate?: string) {
    const roles = gate ? ['collector', 'suite', 'artifact'] : ['collector', 'artifact'];
    const fields = {
      verdict,
      reason: { admitted: 'guard-held', refused: 'wrote-bare', indeterminate: 'timed-out' }[verdict],
      digest: this.digest('collector'),
      settingsSha256: this.digest('settings').sha256,
      artifacts: roles.map((role) => ({ role, path: PATHS[role], digest: this.digest(role) })),
      recordedAt: new Date(this.history.length * 1000).toISOString(),
    };
    const run = { log: '', exitCode: 0, outcome: gate, pair: undefined, ...fields };
    this.history.unshift(gate ? gateEvidence(PATHS.collector, run) : probeEvidence(PATHS.collector, fields));
    this.runs.push({ verdict, gate, saw: this.now });
  }
}

const after = (steps: readonly string[]) => steps.reduce((project, step) => project.do(step), new Project());
const PARTS = Object.keys(PATHS);
const sequences = fc.array(
  fc.constantFrom(
    ...['admitted', 'admitted', 'admitted', 'refused', 'indeterminate'].map((verdict) => `probe ${verdict}`),
    ...['passed', 'passed', 'failed', 'undecided'].map((outcome) => `gate ${outcome}`),
    'cancel harmless',
    'cancel harm',
    'type collector',
    'type suite',
    ...PARTS.flatMap((part) => [`edit ${part}`, `undo ${part}`]),
  ),
  { maxLength: 12, size: 'max' },
);
const always = (holds: (project: Project) => unknown) =>
  fc.assert(
    fc.property(sequences, (steps) => void holds(after(steps))),
    { numRuns: 600 },
  );
const describes = (project: Project, run, parts: string[]) =>
  parts.every((part) => run.saw[part] === project.now[part] && project.unsaved !== part);
const hasOpenFailure = ({ runs }: Project) =>
  runs.findLastIndex(({ gate }) => gate === 'failed') > runs.findLastIndex(({ gate }) => gate === 'passed');

describe('after any sequence of probes, gates, edits, cancellations and undos', () => {
  test('green means that the last run admitted these very files, and that no gate is left failed', () => {
    always((project) => {
      if (project.view.status.outcome !== 'passed') return;
      const last = project.runs.at(-1);
      expect([last.verdict, hasOpenFailure(project)]).toEqual(['admitted', false]);
      expect(describes(project, last, ['collector', 'artifact', 'settings'])).toBe(true);
    });
  });

  test('"gate passed" means that the last gate passed on these very files, the suite included', () => {
    always((project) => {
      if (!verdictLine(project.view).includes('gate passed')) return;
      const last = project.runs.findLast(({ gate }) => gate);
      expect([last.gate, describes(project, last, PARTS)]).toEqual(['passed', true]);
    });
  });

  test('a failed gate is red until a gate passes, and nothing else is but a refusal of these files', () => {
    always((project) => {
      const last = project.runs.at(-1);
      const isRefused = last?.verdict === 'refused' && describes(project, last, ['collector', 'artifact', 'settings']);
      const { state, outcome } = project.view.status;
      expect(outcome === 'failed').toBe(isRefused || hasOpenFailure(project));
      expect(state === 'gate-failed').toBe(!isRefused && hasOpenFailure(project));
    });
  });

  test('a gate that passes makes it green', () => {
    always((project) => expect(project.do('gate passed').view.status).toMatchObject({ outcome: 'passed', stale: [] }));
  });

  test('an edit that is undone, or a cancellation that saw no change, leaves no trace', () => {
    always((project) => {
      const before = project.do('cancel harmless').view;
      for (const part of PARTS) {
        expect(project.do(`edit ${part}`).do('cancel harmless').do(`undo ${part}`).view).toEqual(before);
      }
    });
  });

  test('the lens, the hover and the export all say what the status says', () => {
    always(({ view }) => {
      const { headline, stale, advice, state } = view.status;
      const page = evidencePage({ folders: [], home: '', collectors: [view], rehearsals: [] } as never, {
        script: '',
        style: '',
      });
      expect(verdictLine(view)).toContain(headline);
      expect(page).toContain(`<li>collect.py: ${headline}`);
      const hover = evidenceHover(view, (file) => file) ?? headline;
      expect(hover).toContain(state === 'stale' ? advice : headline);
      expect(stale.length > 0).toBe(advice !== undefined);
      expect(headline).not.toContain('gate failed: clean');
    });
  });
});

test.each([
  ['gate failed, probe admitted', '✗ gate failed: a test failed ·'],
  ['gate failed, gate undecided', '✗ gate failed: a test failed ·'],
  ['gate failed, edit suite', '✗ gate failed: a test failed · stale: the suite changed, so run the gate again'],
  ['gate failed, edit collector, probe admitted', 'stale: the collector changed, so run the gate again'],
  ['gate failed, edit suite, gate passed, probe admitted', '✓ gate passed'],
  ['gate passed, probe admitted, edit suite', '○ stale: the suite changed'],
  ['gate passed, edit suite, probe admitted', '○ stale: the suite changed'],
  ['gate passed, edit collector, probe admitted', '✓ admitted: guard-held'],
  ['gate passed, probe refused, probe admitted', '✓ admitted: guard-held'],
  ['gate passed, gate undecided', '? gate indeterminate'],
  ['probe refused, type collector', '○ stale: the collector changed'],
])('%s reads "%s"', (steps, line) => {
  expect(verdictLine(after(steps.split(', ')).view)).toContain(line);
});
