import * as z from 'zod/mini';
import type { RuleDoc } from '../check/rules/rule';
import { parseService } from '../services/names';
import { DEFAULT_COLLECTOR_SETTINGS as DEFAULTS } from './collector-settings';

export interface ProjectConfig {
  readonly collectors?: readonly CollectorEntry[];
  readonly rehearsals?: readonly RehearsalEntry[];
  readonly rules?: Readonly<Record<string, RuleLevel | undefined>>;
  readonly exclude?: readonly string[];
}

export type CollectorEntry = z.infer<typeof collectorEntry>;
export type RehearsalEntry = z.infer<typeof rehearsalEntry>;
export type RuleLevel = z.infer<typeof ruleLevel>;

export function projectSchema(rules: readonly RuleDoc[]): z.ZodMiniType<ProjectConfig> {
  const levels = Object.fromEntries(rules.map((rule) => [rule.id, optional(ruleLevel, rule.summary)]));
  return z.strictObject({
    $schema: z.optional(z.string()),
    collectors: optional(z.array(collectorEntry), 'Scripts that write a live file. The first matching entry applies.'),
    rehearsals: optional(
      z.array(rehearsalEntry).check(z.superRefine(refuseRepeatedNames)),
      'Commands that must change nothing, such as dry runs and test suites.',
    ),
    rules: optional(z.strictObject(levels), 'The severity of each rule, or "off".'),
    exclude: optional(z.array(filled), 'Globs of files and folders that are not checked.'),
  });
}

/** For the editor's completion. The two extra keys tell VS Code what the file may hold beyond JSON. */
export function projectJsonSchema(rules: readonly RuleDoc[]): object {
  const schema = z.toJSONSchema(projectSchema(rules), { target: 'draft-7' });
  return { ...schema, title: 'gateproof project file', allowComments: true, allowTrailingCommas: true };
}

const filled = z.string().check(z.minLength(1, 'must not be empty'));
const filledList = z.array(filled).check(z.minLength(1, 'must not be empty'));
const ruleLevel = z.enum(['off', 'info', 'warning', 'error']);
const seconds = z.number().check(z.positive('must be above 0'));
const command = z.array(z.string()).check(
  z.minLength(1, 'must not be empty'),
  z.refine(([program]) => program !== '', 'must start with a program'),
);
const variables = z
  .record(z.string(), z.string())
  .check(z.refine((values) => Object.keys(values).every((name) => /^[^=\0]+$/.test(name)), 'has a bad name'));
const exitCode = z.int().check(z.gte(0, 'must be from 0 to 255'), z.lte(255, 'must be from 0 to 255'));

const service = z.string().check(
  z.superRefine((text, context) => {
    const parsed = parseService(text);
    if (!parsed.ok)
      context.addIssue({ code: 'custom', message: `is no service. ${parsed.problem.replace(/\.$/, '')}` });
  }),
);

const services = optional(
  z.array(service),
  'Services that reads may reach, such as api.example.com. Writes are held back.',
);

const artifact = z.strictObject({
  path: filled.check(z.describe('The candidate.')),
  deployed: optional(filled, 'The deployed copy to compare it with.'),
});

const collectorEntry = z.strictObject({
  files: filledList.check(z.describe('Paths or globs of the collectors that this entry describes.')),
  live: optional(filled, "The live file. Default: worked out from the constant's assignment."),
  constant: optional(
    z.string().check(z.regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable')),
    `The constant that holds the live path. Default: ${DEFAULTS.constant}.`,
  ),
  deployFlag: optional(filled, `The flag that allows a write to the live file. Default: ${DEFAULTS.deployFlag}.`),
  outFlag: optional(filled, `The flag that names a destination. Default: ${DEFAULTS.outFlag}.`),
  markers: optional(z.array(filled), 'Text that the source must contain. Default: follows deployFlag and constant.'),
  args: optional(z.array(z.string()), 'Extra arguments for every run of the probe.'),
  interpreter: optional(filled, "What runs the collector. Default: the project's .venv, then the shebang or PATH."),
  timeoutSeconds: optional(seconds, `The time limit of each run. Default: ${DEFAULTS.timeoutSeconds}.`),
  suite: optional(filledList, "The command that the gate runs for an admitted collector, in this file's folder."),
  isolate: optional(z.boolean(), 'Has no effect: the suite runs in the sandbox unless you give --no-isolate.'),
  watch: optional(z.array(filled), 'Files and folders that must not change while the suite runs.'),
  artifacts: optional(z.array(artifact), 'Files whose digests the evidence carries.'),
  allow: optional(z.array(filled), 'Globs of other paths that may change or be removed without the deploy flag.'),
  read: services,
});

const rehearsalEntry = z.strictObject({
  name: filled.check(z.describe('What `gateproof rehearse NAME` and the editor call it.')),
  safe: command.check(z.describe("The command that must change nothing, word by word. It runs in this file's folder.")),
  armed: optional(command, 'The same job with the safety off. It shows that the safe run had something to hold back.'),
  env: optional(variables, 'Variables for the safe run alone.'),
  armedEnv: optional(variables, 'Variables for the armed run alone. Without "armed", that run uses the safe command.'),
  allow: optional(z.array(filled), 'Globs of the paths that may change.'),
  okExit: optional(z.array(exitCode), 'Exit codes besides 0 that mean "ran to its end", as 1 does for --check.'),
  timeoutSeconds: optional(seconds, `The time limit of each run. Default: ${DEFAULTS.timeoutSeconds}.`),
  read: services,
});

function refuseRepeatedNames(entries: readonly RehearsalEntry[], context: z.core.$RefinementCtx): void {
  for (const [index, { name }] of entries.entries()) {
    if (entries.findIndex((entry) => entry.name === name) === index) continue;
    context.addIssue({ code: 'custom', path: [index, 'name'], message: 'is that of an earlier rehearsal' });
  }
}

function optional<Schema extends z.ZodMiniType>(schema: Schema, description: string): z.ZodMiniOptional<Schema> {
  // `describe` would copy the schema, and each `check` under a project file would wait for that.
  const described = z.optional(schema);
  z.globalRegistry.add(described, { description });
  return described;
}
