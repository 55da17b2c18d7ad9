import { flagAt, variableRole, type Switch } from './switches';

type Language = 'python' | 'javascript';

/** Strings come first, so that a comment's mark inside one stays. */
const STRINGS_AND_PROSE: Readonly<Record<Language, RegExp>> = {
  python: /(?<prose>"""[^]*?"""|'''[^]*?'''|#.*)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g,
  javascript: /(?<prose>\/\*[^]*?\*\/|\/\/.*|`(?:[^`\\]|\\[^])*`)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g,
};

const FLAG = String.raw`(?<name>--[\w-]+)`;
const OPTION = String.raw`(?<name>[a-zA-Z][\w-]{1,40})`;

/** Where a program declares a flag or compares something with it, and not where it passes one on. */
const FLAG_USES = [
  String.raw`(?:add_argument|[oO]ption)\(\s*(?:['"]-\w['"],\s*)?['"](?:-\w,? )?${FLAG}(?:/[\w-]+)?['"](?<rest>[^)]{0,300})`,
  String.raw`['"]${FLAG}['"]\s+(?:not\s+)?in\s`,
  String.raw`(?:includes\(|indexOf\(|has\(|[=!]=\s*|\bcase\s+)['"]${FLAG}['"]`,
  // util.parseArgs and yargs
  String.raw`(?:\.option\(\s*|[{,]\s*)['"]?${OPTION}['"]?\s*[:,]\s*\{[^{}]{0,200}\btype:\s*['"]boolean`,
  // minimist
  String.raw`\bargv(?:\[['"]|\.)(?<name>dry[\w-]{0,5})`,
].map((source) => new RegExp(source, 'dg'));

const TYPER_PARAMETER = /\b(?<name>\w{2,40})\s*:\s*(?:Annotated\[\s*)?bool\b/dg;

const VARIABLE_USE =
  /(?:environ(?:\.get\(|\[)|getenv\(|process\.env(?:\.|\[))\s*['"]?(?<name>\w+)['"]?(?:\s*(?:,|\?\?|\|\|)\s*['"](?<fallback>\w*)['"])?(?:[\])]{0,2}(?:\.\w+\(\)){0,2}\s*(?:[=!]==?|in\s*[([{])\s*['"](?<compared>\w+)['"])?(?<assigned>\]?\s*=(?!=))?/dg;

export function switchesInProgram(text: string, language: Language): Switch[] {
  const code = text.replace(STRINGS_AND_PROSE[language], (match, prose: string | undefined) =>
    prose === undefined ? match : ' '.repeat(match.length),
  );
  const uses = /^\s*(import|from) typer\b/m.test(code) ? [...FLAG_USES, TYPER_PARAMETER] : FLAG_USES;
  const flags = uses.flatMap((use) =>
    [...code.matchAll(use)].flatMap((match) => {
      const { name = '', rest = '' } = match.groups ?? {};
      const takesValue = match[0].startsWith('add_argument') && !/\baction\s*=/.test(rest);
      const flag = name.startsWith('--') ? name : `--${name.replaceAll('_', '-')}`;
      return (takesValue ? undefined : flagAt(flag, spanOfName(match))) ?? [];
    }),
  );
  const variables = [...code.matchAll(VARIABLE_USE)].flatMap((match): Switch | [] => {
    const { name = '', fallback, compared, assigned } = match.groups ?? {};
    const role = assigned === undefined ? variableRole(name) : undefined;
    return role ? { kind: 'variable', name, role, fallback, comparedWith: compared, ...spanOfName(match) } : [];
  });
  return [...flags, ...variables];
}

function spanOfName(match: RegExpExecArray): { start: number; end: number } {
  const [start = 0, end = 0] = match.indices?.groups?.['name'] ?? [];
  return { start, end };
}
