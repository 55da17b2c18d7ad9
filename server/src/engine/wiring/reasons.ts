import type { ReasonDoc } from '../reason-doc';
import type { WiringVerdict } from './judge-wiring';

export const WIRING_REASONS: { readonly [Id in WiringVerdict['reason']]: ReasonDoc<Id> } = {
  'canaries-told-apart': {
    id: 'canaries-told-apart',
    meaning: 'The pipeline tells a real failure and a pass from the runs that only look like them.',
    why: 'It was given a sample run of each kind, and none that cannot be judged got the verdict of a pass or a failure.',
    remedy: 'Nothing.',
    example: 'gateproof run -- pytest',
  },
  'canary-mistaken': {
    id: 'canary-mistaken',
    meaning: 'The pipeline gives a verdict that the test run does not support.',
    why: 'A runner also exits with an error when a package is missing or a coverage bar is missed, and with 0 when no test ran.',
    remedy: 'Take the verdict from `gateproof run -- COMMAND`, and keep its exit code 3 apart from 0 and 1.',
    example: 'if pytest; then echo verified; else echo falsified; fi',
  },
  'sandbox-failed': {
    id: 'sandbox-failed',
    meaning: 'The pipeline was not run, because there is no sandbox.',
    why: 'It would act on made-up test results, and could really publish or sign them.',
    remedy:
      'See `gateproof doctor`, or pass `--mode sentinel` to run it without one, with your own rights and network.',
    example: 'bwrap: setting up uid map: Permission denied',
  },
  timeout: {
    id: 'timeout',
    meaning: 'The pipeline did not end in time.',
    why: 'It gave no verdict to compare.',
    remedy: 'Raise `--timeout`.',
    example: 'until [ -e ready ]; do sleep 1; done; pytest',
  },
  'needs-outside': {
    id: 'needs-outside',
    meaning: 'The pipeline asked something outside the sandbox, and got no answer.',
    why: 'Its verdict may then come from that failure, and not from the tests.',
    remedy: 'Name the service with `--read`.',
    example: 'curl -fsS "$CI/queue" && pytest',
  },
  'could-not-run': {
    id: 'could-not-run',
    meaning: 'The pipeline could not run as it does on this machine.',
    why: 'Its verdict may then come from that failure, and not from the tests.',
    remedy: 'Mend the cause that is named with the result.',
    example: 'judge.sh: line 2: jq: command not found',
  },
  'runner-not-called': {
    id: 'runner-not-called',
    meaning: 'The pipeline never called the test runner, so no sample run reached it.',
    why: 'Whatever it answered was not about the tests.',
    remedy: 'Name its runner with `--runner`, and check that it gets as far as the tests.',
    example: 'gateproof wiring --runner pytest -- npm test',
  },
  'same-outcome': {
    id: 'same-outcome',
    meaning: 'A pass and a real failure have the same outcome, so the verdict is not there.',
    why: 'The other sample runs are compared with those two.',
    remedy: 'If the pipeline prints its verdict, capture it with `--verdict REGEX`.',
    example: 'pytest && echo verified || echo falsified  # it always exits 0',
  },
  'unstable-outcome': {
    id: 'unstable-outcome',
    meaning: 'The same test run gave two different outcomes.',
    why: 'An outcome that always differs would look like a pipeline that tells every run apart.',
    remedy: 'Make `--verdict` capture the verdict alone, without a time or an id.',
    example: "gateproof wiring --verdict 'verdict: (.*)' -- sh judge.sh  # prints: verdict: verified at 11:16:41",
  },
};
