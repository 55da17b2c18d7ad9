import { templatesIn, type ShellSource, type Template } from '../../syntax/shell/source';
import { matchesOf } from '../../../text/matches';

const STRANGERS_TEXT =
  /\bgithub\.head_ref\b|\bgithub\.event\.[\w.*[\]]{0,100}\b(?:title|body|message|name|email|label|head\.ref|head_branch|page_name)\b/;
const CALLERS_TEXT = /\b(?:github\.event\.|inputs\.|github\.ref_name\b)/;
const HARMLESS_FIELD = /\.(?:number|id|sha|before|after|\w+_(?:id|sha|at|count))\s*$/;
const FREE_TEXT = /(?:^|[-_])(?:body|notes?|changelog|message|msg|title|description|comment|summary|text|subject)$/;
/** What the workflow's own author writes, and what is compared and not pasted. */
const NOT_PASTED = /[=!]=|\b(?:contains|startsWith|endsWith|hashFiles)\(/;
const OUTPUT = /\becho ["']?([\w-]{1,80})=([^\n>]{0,400})/g;
const COMMIT_MESSAGES = /^"?\$\(git (?:log|show) [^|)]*(?:%[sbB]\b|--oneline)[^|)]*\)/;
const REFERENCE = /\b(?:github|steps|needs|inputs|env)\.[\w.[\]*-]+/g;

/** Whoever starts a workflow is trusted with its text, but not with `asCode`. Strangers are trusted with neither. */
export function originOfTemplate(template: Template, asCode: boolean): string | undefined {
  const text = template.expression.slice(0, 400);
  if (/[=!]=|\b(?:contains|startsWith|endsWith)\(/.test(text) || HARMLESS_FIELD.test(text)) return undefined;
  const byStranger = STRANGERS_TEXT.test(text) && !text.includes('event.repository.');
  if (byStranger || (asCode && CALLERS_TEXT.test(text))) return 'whoever triggers the workflow';
  return holdsFreeText(template) ? 'outside the workflow file' : undefined;
}

/** What an earlier step of the job is seen to write outranks the name of its output. */
export function pastesFreeText(template: Template, { earlierSteps }: ShellSource): boolean {
  const [, id, name] = /^steps\.([\w-]+)\.outputs\.([\w-]+)$/.exec(template.expression) ?? [];
  const writer = id === undefined ? undefined : earlierSteps?.find((step) => step.id === id)?.source;
  if (!writer || writer.text.includes(`${name}<<`)) return holdsFreeText(template);
  const writes = matchesOf(writer.text, OUTPUT).filter((match) => match[1] === name);
  if (writes.some(([, , value = '']) => COMMIT_MESSAGES.test(value))) return true;
  const isFixed = ({ 0: line, 2: value = '', index: start }: RegExpExecArray): boolean =>
    !/[$`%]|.['"]./.test(value.trim()) && !templatesIn(writer, { start, end: start + line.length }).some(holdsFreeText);
  return (writes.length === 0 || !writes.every(isFixed)) && holdsFreeText(template);
}

/** Whether the last word of a name in the expression says that it holds prose. */
function holdsFreeText({ expression }: Template): boolean {
  const text = expression.slice(0, 400).replace(/'[^']*'/g, '');
  const lastWords = (text.match(REFERENCE) ?? []).map((reference) =>
    reference
      .slice(reference.lastIndexOf('.') + 1)
      .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
      .toLowerCase(),
  );
  const isSwitch = (name: string): boolean =>
    /^(?:is|has|skip|no|with|include|generate|post|should|enable)[-_]/.test(name);
  return !NOT_PASTED.test(text) && lastWords.some((name) => FREE_TEXT.test(name) && !isSwitch(name));
}
