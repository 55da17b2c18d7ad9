import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { collectorView } from '../../../server/src/engine/evidence/collector-view';
import { evidencePage } from '../../../server/src/engine/evidence/page';
import { sha256 } from '../../../server/src/engine/text/digest';
import { subjectHover, verdictLine } from '../../../server/src/report/evidence/inline';
import { gateEvidence, probeEvidence } from '../../support/stored-evidence';

const PATHS = {
  collector: '/p/collect.py',
  suite: '/p/suite.py',
  artifact: '/p/lib.py',
  settings: '/p/gateproof.json',
};
const LIVE = '/p/snapshot.json';
type Part = keyof typeof PATHS;

/** A project in which each file is at some version, and the ledger that its runs have filled. */
class Project {
  readonly versions = { collector: [0], suite: [0], artifact: [0], settings: [0] };
  readonly history = [];
  /** What each run saw and decided, oldest first. The properties are stated over this. */
  readonly runs = [];
  unsaved?: Part;
  isBroken = false;
  /** The suite's other test files, and the version of the real live file. */
  tests = 0;
  live = 0;
  /** A run changed the live file, and the user has neither restored it nor dismissed that. */
  isHarmed = false;
  private readonly settled = new Map();
  private clock = 0;
  private edits = 0;

  get now() {
    return Object.fromEntries(Object.entries(this.versions).map(([part, stack]) => [part, stack.at(-1)]));
  }

  do(step: string) {
    const [verb, word] = step.split(' ') as [string, Part];
    if (verb === 'edit') this.versions[word].push(++this.edits);
    if (verb === 'undo' && this.versions[word].length > 1) this.versions[word].pop();
    this.unsaved = verb === 'type' ? word : undefined;
    if (verb === 'add') this.tests++;
    if (verb === 'break' || verb === 'mend') this.isBroken = verb === 'break';
    if (verb === 'restore') [this.live, this.isHarmed] = [0, false];
    if (verb === 'dismiss') [, this.isHarmed] = [this.settled.set(LIVE, this.history[0]?.recordedAt), false];
    if (verb === 'forget') [this.history.length, this.runs.length, this.isHarmed] = [0, 0, false];
    // Nothing starts while the project file cannot be read.
    if (this.isBroken) return this;
    if (verb === 'probe') this.record(word);
    else if (step === 'gate refused') this.record('refused', undefined, { suiteSkipped: true });
    // A cancelled gate records only a change that it saw.
    else if (step.endsWith(' harm')) this.record('admitted', 'failed', {}, true);
    else if (verb === 'gate') this.record('admitted', word);
    return this;
  }

  get view() {
    const records = {
      key: PATHS.collector,
      name: 'collect.py',
      history: this.history,
      pairs: [],
      hasSuite: true,
      unsavedReads: [],
      tests: this.testFiles,
      settled: this.settled,
    };
    const partOf = (file) => Object.keys(PATHS).find((part) => PATHS[part] === file) ?? file;
    return collectorView(records, {
      file: (file) =>
        partOf(file) === this.unsaved
          ? { kind: 'edited' }
          : { kind: 'present', sha256: (file === LIVE ? this.reading : this.digest(partOf(file))).sha256 },
      nameOf: (file) => file,
      projectFile: PATHS.settings,
      settingsSha256: this.isBroken ? undefined : this.digest('settings').sha256,
    });
  }

  private get testFiles() {
    return Array.from({ length: this.tests }, (_, index) => `/p/test_${index}.py`);
  }

  private get reading() {
    return { exists: true, bytes: 1, sha256: sha256(`live ${this.live}`), mtimeNs: '0' };
  }

  private digest(part: string) {
    return { sha256: sha256(`${part} ${this.now[part]}`), bytes: 1, lines: 1 };
  }

  private record(verdict: string, gate?: string, more = {}, harms = false) {
    const roles = gate ? ['collector', 'suite', 'artifact'] : ['collector', 'artifact'];
    const fields = {
      verdict,
      reason: { admitted: 'guard-held', refused: 'wrote-bare', indeterminate: 'timed-out' }[verdict],
      digest: this.digest('collector'),
      settingsSha256: this.digest('settings').sha256,
      artifacts: roles.map((role) => ({ role, path: PATHS[role], digest: this.digest(role) })),
      recordedAt: new Date(++this.clock * 1000).toISOString(),
      ...more,
    };
    const run = { log: '', exitCode: 0, outcome: gate, pair: undefined, ...fields };
    const evidence: any = gate ? gateEvidence(PATHS.collector, run) : probeEvidence(PATHS.collector, fields);
    const live = { path: LIVE, before: this.reading, after: this.reading, changed: [] };
    evidence.legs[0].live = live;
    if (harms) [this.live, this.isHarmed] = [++this.edits, true];
    if (gate) {
      const written = { ...live, after: this.reading, changed: harms ? ['sha256'] : [] };
      Object.assign(evidence.gate.runs[0], { live: written, isolated: harms ? undefined : true });
      evidence.gate.files = this.testFiles.map((path) => ({ path, sha256: this.digest(path).sha256 }));
      if (gate === 'undecided')
        Object.assign(evidence.gate, { reason: 'no-tests', detail: `Run ${this.clock} found no test.` });
    }
    this.history.unshift(evidence);
    this.runs.push({ verdict, gate, saw: this.now, tests: this.tests, detail: (evidence.gate ?? evidence).detail });
  }
}

const after = (steps: readonly string[]) => steps.reduce((project, step) => project.do(step), new Project());
const PARTS = Object.keys(PATHS);
const sequences = fc.array(
  fc.constantFrom(
    ...['admitted', 'admitted', 'admitted', 'refused', 'indeterminate'].map((verdict) => `probe ${verdict}`),
    ...['passed', 'passed', 'failed', 'undecided'].map((outcome) => `gate ${outcome}`),
    ...'gate refused, gate harm, gate undecided, add test, forget, break, mend, restore, dismiss'.split(', '),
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
  !project.isBroken && parts.every((part) => run.saw[part] === project.now[part] && project.unsaved !== part);
const hasOpenFailure = ({ runs }: Project) =>
  runs.findLastIndex(({ gate }) => gate === 'failed') > runs.findLastIndex(({ gate }) => gate === 'passed');

describe('after any sequence of runs, edits, undos, cancellations, forgetting and broken settings', () => {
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
      expect([last.gate, describes(project, last, PARTS), last.tests]).toEqual(['passed', true, project.tests]);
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

  test('the card always tells of the newest run, and of nothing once that is forgotten', () => {
    always(({ view: { result, status }, runs }) => {
      if (runs.length === 0) return expect([result, status.state]).toEqual([undefined, 'unprobed']);
      expect(result.paragraphs.join(' ')).toContain(runs.at(-1).detail);
      if (runs.at(-1).gate === 'undecided' && status.outcome) expect(status.summary).toContain(runs.at(-1).detail);
    });
  });

  test('a real change to live data shows until it is restored or dismissed', () => {
    always((project) => {
      const isShown = verdictLine(project.view).includes('live data CHANGED');
      if (project.isHarmed) expect(isShown).toBe(true);
      expect(project.do('dismiss').view.realChanges).toEqual([]);
    });
    expect(after(['gate harm', 'gate harm', 'gate passed', 'restore']).view.realChanges).toEqual([]);
  });

  test('a gate that passes makes it green', () => {
    always((project) =>
      expect(project.do('mend').do('gate passed').view.status).toMatchObject({ outcome: 'passed', stale: [] }),
    );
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
      const hover = subjectHover(view, (file) => file) ?? headline;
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
  ['gate passed, edit collector, probe admitted', '✓ admitted: guard holds'],
  ['gate passed, probe refused, probe admitted', '✓ admitted: guard holds'],
  ['gate failed, edit suite, gate undecided', '✗ gate failed: a test failed · newest run undecided: no tests · live'],
  ['gate refused', '✗ refused: wrote with no flag · suite not run'],
  ['gate passed, gate failed, forget', '○ not probed'],
  ['gate passed, break', '○ stale: its settings cannot be read'],
  ['gate passed, add test', '○ stale: a test is new'],
  ['gate harm, gate passed', 'gate passed: 1 of 1 run · live data CHANGED'],
  ['gate passed, gate undecided', '? gate indeterminate'],
  ['probe refused, type collector', '○ stale: the collector changed'],
])('%s reads "%s"', (steps, line) => {
  expect(verdictLine(after(steps.split(', ')).view)).toContain(line);
});
