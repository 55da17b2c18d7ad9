import { Option } from 'commander';
import type { CheckReport } from '../engine/document/check-report';
import type { Severity } from '../engine/rules/rule';

const RISING: readonly Severity[] = ['info', 'warning', 'error'];

export function failOnOption(): Option {
  return new Option('--fail-on <severity>', 'the lowest severity that fails').choices(RISING).default('warning');
}

export function reaches({ reported }: Pick<CheckReport, 'reported'>, least: Severity): boolean {
  return reported.some(({ findings }) =>
    findings.some(({ severity }) => RISING.indexOf(severity) >= RISING.indexOf(least)),
  );
}
