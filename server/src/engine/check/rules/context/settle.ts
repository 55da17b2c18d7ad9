import type { TextEdit } from '../../../text/edits';
import { LineIndex } from '../../../text/lines';
import { SpanSet } from '../../../text/span-set';
import type { Finding, Fix } from '../rule';
import type { Script } from './script';
import { sitesIn, type Site } from './site';

/** Every finding of a body carries the fix that quotes it, so that fix has to stay small. */
const MOST_UNESCAPES = 20;
const KEEPS_EXPANSION = 'heredoc/code-injection';
/** Terraform's directives, and its way to write a dollar that the shell should get. */
const TEMPLATE_SYNTAX = /%\{~? ?(?:if|for) |\$\$\{\w/;

/** Turns what the rules say of single spans into one finding for each rule and line. */
export function settle(reported: readonly Finding[], script: Script): Finding[] {
  if (reported.length === 0) return [];
  const sites = sitesIn(script.source);
  const isFilledIn = isTemplate(script);
  const findings = onePerSpan(isFilledIn ? withoutTemplateSyntax(reported, script) : reported);
  const unwanted = new SpanSet(
    findings.flatMap(({ span, severity, rule }) => (severity === 'info' || rule === KEEPS_EXPANSION ? [] : [span])),
  );
  const withFindings = new Set(findings.map(({ opener }) => opener));
  const quoteFixes = new Map<number | undefined, Fix | undefined>();
  for (const site of sites) {
    const { start } = site.heredoc.opener;
    if (withFindings.has(start)) quoteFixes.set(start, quoteFix(site, unwanted));
  }
  // Text that an unterminated heredoc swallows is not read as code until that is mended.
  const swallowed = new SpanSet(
    sites.flatMap(({ heredoc: { ending } }) =>
      ending.kind === 'missed' && ending.nearMiss ? [{ start: ending.nearMiss.end, end: ending.reach }] : [],
    ),
  );
  return onePerLine(findings, script.source.text).map((finding) => {
    const quoting = finding.span.start === finding.opener ? undefined : quoteFixes.get(finding.opener);
    const fixes = quoting ? [...(finding.fixes ?? []), quoting] : finding.fixes;
    // A template is not yet the text that the shell reads.
    return {
      ...finding,
      fixes: isFilledIn ? fixes?.map(asUnsafe) : fixes,
      severity: swallowed.has(finding.span.start) ? 'info' : finding.severity,
    };
  });
}

function asUnsafe(fix: Fix): Fix {
  return { ...fix, safety: 'unsafe' };
}

/** Whether another program fills in `${...}` before any shell reads the text. */
function isTemplate({ source, code }: Script): boolean {
  const mixesSyntaxes = ({ expansions, format, body }: Site): boolean =>
    expansions.some(({ kind }) => kind === 'malformed') &&
    !['terraform', 'make', 'yaml'].includes(format) &&
    TEMPLATE_SYNTAX.test(body);
  return source.isTemplate === true || TEMPLATE_SYNTAX.test(code) || sitesIn(source).some(mixesSyntaxes);
}

/** In a template, `${...}` and `$$` belong to the program that fills it in. */
function withoutTemplateSyntax(findings: readonly Finding[], script: Script): readonly Finding[] {
  return findings.filter(({ span }) => !/^\$[${]/.test(script.source.text.slice(span.start, span.start + 2)));
}

function onePerSpan(reported: readonly Finding[]): Finding[] {
  const byStart = new Map<string, Finding>();
  for (const finding of reported) {
    const key = finding.span.start === finding.opener ? `${finding.rule} ${finding.opener}` : `${finding.span.start}`;
    const rival = byStart.get(key);
    if (!rival || (rival.severity === 'info' && finding.severity !== 'info')) byStart.set(key, finding);
  }
  return [...byStart.values()].sort((first, second) => first.span.start - second.span.start);
}

/** The first finding of a line speaks for the others, and its fix mends them too, so that one run is enough. */
function onePerLine(findings: readonly Finding[], text: string): Finding[] {
  const lines = new LineIndex(text);
  const groups = new Map<string, Finding[]>();
  for (const finding of findings) {
    const key = `${finding.rule} ${lines.lineOf(finding.span.start)}`;
    const group = groups.get(key);
    if (group) group.push(finding);
    else groups.set(key, [finding]);
  }
  return [...groups.values()].flatMap((group) => {
    const grave = group.filter(({ severity }) => severity !== 'info');
    const members = grave.length > 0 ? grave : group;
    const [first] = members;
    const best = first?.fixes?.[0];
    if (!first || !best || members.length === 1) return first ?? [];
    const alike = members.flatMap(({ fixes }) => (fixes?.[0]?.title === best.title ? [fixes[0]] : []));
    const safety = alike.every((fix) => fix.safety === 'safe') ? 'safe' : 'unsafe';
    const edits = [...new Set(alike.flatMap((fix) => fix.edits))];
    return { ...first, fixes: [{ title: best.title, safety, edits }, ...(first.fixes?.slice(1) ?? [])] };
  });
}

/** Offered only when every expansion of the body was reported, so that nothing intended is lost. */
function quoteFix(site: Site, unwanted: SpanSet): Fix | undefined {
  const { delimiter, expansions, escapes, ending, setting } = site.heredoc;
  if (delimiter.quoted || ending.kind !== 'terminated' || setting.inBackticks) return undefined;
  if (!expansions.every(({ start }) => unwanted.has(start))) return undefined;
  if (expansions.some((expansion) => holdsOwnVariable(site, site.textOf(expansion).slice(1)))) return undefined;
  const intended = escapes.filter(({ start }) => !unwanted.has(start));
  if (intended.length > MOST_UNESCAPES) return undefined;
  const unescapes = intended.flatMap((escape): TextEdit[] =>
    site.textOf(escape) === '\\\n' ? [] : [{ start: escape.start, end: escape.start + 1, text: '' }],
  );
  const edits = [{ start: delimiter.start, end: delimiter.end, text: `'${delimiter.word}'` }, ...unescapes];
  return { title: 'Quote the delimiter, so that nothing in the body expands', safety: 'unsafe', edits };
}

function holdsOwnVariable({ script }: Site, text: string): boolean {
  return [...text.matchAll(/\$\{?([A-Za-z_]\w*)/g)].some(([, name = '']) => script.sets(name));
}
