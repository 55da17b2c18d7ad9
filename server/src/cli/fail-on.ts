import { Option } from 'commander';
import type { CheckReport } from '../engine/check/check-report';
import type { Severity } from '../engine/check/rules/rule';

const RISING: readonly Severity[] = ['info', 'warning', 'error'];

export function failOnOption(): Option {
  return new Option('--fail-on <severity>', 'the lowest severity that fails').choices(RISING).default('warning');
}

export function reaches({ reported }: Pick<CheckReport, 'reported'>, least: Severity): boolean {
  return reported.some(({ findings }) =>
    findings.some(({ severity }) => RISING.indexOf(severity) >= RISING.indexOf(least)),
  );
}
