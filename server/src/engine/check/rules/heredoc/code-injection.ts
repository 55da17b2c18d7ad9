import type { Expansion } from '../../syntax/shell/heredocs/heredoc';
import { templatesIn } from '../../syntax/shell/source';
import type { Problem, Rule } from '../rule';
import { isComment, isInString } from '../context/commands';
import { problemAt } from '../context/escape';
import { OutsideValues } from '../context/outside-values';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { quote, readerOf } from '../context/wording';
import { originOfTemplate } from '../context/workflow-values';
import { judgeHeredocs } from './each';

export const codeInjection: Rule<Script> = {
  id: 'heredoc/code-injection',
  severity: 'warning',
  summary: "An outside value is pasted into an interpreter's source text.",
  happens: 'The value becomes part of the program before Python, Node, the SQL client or the inner shell parses it.',
  why: "A name such as `O'Brien` breaks the program, and a crafted value runs as code.",
  remedy:
    'Quote the delimiter and pass the value as an argument, an environment variable or `psql -v name="$name"`. For a shell, `${name@Q}` quotes it. In a workflow, use `env:`.',
  limits:
    'Values are traced within one script, from arguments, `read`, file names and fetched text. Checked or escaped values are trusted, as is the environment apart from names such as `PR_TITLE`.',
  examples: [
    {
      fileName: 'greet.sh',
      bad: "name=$1\npython3 - <<PY\nprint('Hello, $name')\nPY\n",
      good: "name=$1\npython3 - \"$name\" <<'PY'\nimport sys\nprint('Hello,', sys.argv[1])\nPY\n",
    },
  ],
  check(script) {
    const [forShells, forOthers] = [new OutsideValues(script, true), new OutsideValues(script, false)];
    return judgeHeredocs(script, (site) => pastedByShell(site, forShells, forOthers).concat(pastedByWorkflow(site)));
  },
};

const SQL_ADMINISTRATION =
  /^\s*(?!select|insert|update|delete|where|and|or|values|set|limit)\\?[a-z]+ (?!.*\b(?:where|values)\b)/i;

function pastedByShell(site: Site, forShells: OutsideValues, forOthers: OutsideValues): Problem[] {
  if (site.expansions.length === 0 || !runsBody(site)) return [];
  const values = site.receiver.kind === 'shell' ? forShells : forOthers;
  return site.expansions.flatMap((expansion) => {
    const origin = values.originOf(expansion, site.heredoc.setting.functionName);
    if (origin === undefined || isComment(site.around(expansion)) || isMeantAsCode(site, expansion)) return [];
    return problemAt(site, expansion, describe(site.textOf(expansion), origin, readerOf(site)));
  });
}

/** A workflow pastes its expressions before the shell starts, so a quoted delimiter does not protect code. */
function pastedByWorkflow(site: Site): Problem[] {
  const { body, delimiter } = site.heredoc;
  const inBody = templatesIn(site.script.source, body);
  if (inBody.length === 0 || !site.isDelimited) return [];
  const asCode = runsBody(site);
  if (!asCode && delimiter.quoted) return [];
  return inBody.flatMap((template) => {
    const origin = originOfTemplate(template, asCode);
    const written = `\${{ ${template.expression.trim()} }}`;
    return origin ? problemAt(site, template, describe(written, origin, asCode ? readerOf(site) : 'the shell')) : [];
  });
}

/** A whole statement, or an SQL name or keyword outside any condition, cannot be passed as data. */
function isMeantAsCode(site: Site, expansion: Expansion): boolean {
  const { before, after } = site.around(expansion);
  if (before.trim() === '' && /^\s*;?\s*$/.test(after)) return true;
  // To a shell, the first word of a line is the command itself.
  if (site.receiver.kind === 'shell' && before.trim() === '' && /^\s/.test(after)) return true;
  // Nothing stands before it, so it is the start of the first statement.
  if (expansion.kind === 'command' && site.leadUpTo(expansion).trim() === '') return true;
  return site.format === 'sql' && !isInString({ before, after }) && SQL_ADMINISTRATION.test(before);
}

function runsBody({ receiver }: Site): boolean {
  return receiver.kind === 'interpreter' || receiver.kind === 'shell';
}

function describe(written: string, origin: string, reader: string): string {
  return `${quote(written)} comes from ${origin} and is pasted into the source text, so ${reader} parses the value as code.`;
}
