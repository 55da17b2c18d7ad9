import type { Masker } from '../run/mask/masker';

const PROLOGUE = /^\s*(?:<\?[^>]*\?>\s*|<!--[^]*?-->\s*)*/;
/** Character data, a comment, an attribute's value or the text between two tags. */
const CONTENT = /(<!\[CDATA\[|<!--)([^]*?)(\]\]>|-->|$)|(?<==\s?)(?:"([^"<]*)"|'([^'<]*)')|(?<=>)([^<]+)/g;
const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/** A build folder holds other XML too, such as coverage data. An empty file is a report that was cut short. */
export function isReport(xml: string): boolean {
  return /^(?:<testsuites?[\s>/]|<!DOCTYPE testsuite|$)/.test(xml.replace(PROLOGUE, ''));
}

/** Maven and Gradle write one report for each class. */
export function joinReports(reports: readonly string[]): string {
  if (reports.length === 1) return reports.join('');
  const suites = reports.map((xml) => {
    const body = xml.replace(PROLOGUE, '').trimEnd();
    // What is not whole stays as it is, so that the joined report is refused.
    if (body === '') return '<testsuite>';
    if (/^<testsuites\b[^>]*\/>$/.test(body)) return '';
    return /^<testsuites\b[^>]*>([^]*)<\/testsuites>$/.exec(body)?.[1] ?? body;
  });
  return `<testsuites>\n${suites.join('\n')}\n</testsuites>\n`;
}

/** Masks each value by itself, so that the XML stays whole and an escaped secret is found. */
export function maskReport(xml: string, mask: Masker): string {
  const masked = (escaped: string): string => {
    const text = unescape(escaped);
    const kept = mask.text(text, 'code');
    return kept === text ? escaped : kept.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
  };
  // Maven lists every system property there, and none bears on a result.
  const bare = xml.replace(/<properties>[^]*?(?:<\/properties>|$)/g, (all) =>
    all.endsWith('</properties>') ? '' : all,
  );
  return bare.replace(CONTENT, (_all, ...groups: (string | undefined)[]) => {
    const [opening, data = '', closing, double, single, text = ''] = groups;
    if (opening !== undefined) return `${opening}${mask.text(data, 'code')}${closing}`;
    if (double !== undefined) return `"${masked(double)}"`;
    return single === undefined ? masked(text) : `'${masked(single)}'`;
  });
}

function unescape(text: string): string {
  return text.replace(/&(?:([a-z]{2,4})|#(\d{1,5}|x[\da-fA-F]{1,4}));/g, (all, name?: string, code?: string) =>
    name === undefined ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name] ?? all),
  );
}
