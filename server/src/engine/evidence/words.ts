/** The reasons whose id would mislead a reader even in a table of ids. Alone, `clean` reads as good news. */
export const REASON_WORDS: Readonly<Partial<Record<string, string>>> = { clean: 'a test failed' };

/** What the editor says in place of a reason's id. The others read well without their hyphens. */
export const EDITOR_WORDS: Readonly<Partial<Record<string, string>>> = {
  ...REASON_WORDS,
  'acted-outside': 'tried to change something elsewhere',
  'collection-error': 'the tests did not load',
  'control-did-not-write': 'the real run did nothing either',
  'coverage-gate': 'only the coverage bar failed',
  'guard-held': 'guard holds',
  'live-changed': 'the live file really changed',
  'markers-missing': 'no sign of a guard',
  'needs-outside': 'needs a service',
  'no-assignment': 'sets no destination',
  'sandbox-failed': 'no sandbox',
  'second-route': 'could reach the live file',
  'watched-path-changed': 'the suite writes to live data',
  'wrote-bare': 'wrote with no flag',
  'wrote-via-out': 'wrote through the output flag',
  inconsistent: 'the log and the exit code disagree',
  timeout: 'timed out',
  unrecognised: 'the log cannot be read as tests',
};

export function reasonWords(reason: string, kind?: 'rehearsal'): string {
  if (kind && reason === 'guard-held') return 'dry run holds';
  return EDITOR_WORDS[reason] ?? reason.replaceAll('-', ' ');
}
