import { joinPaths } from '../paths';
import { allTexts, areEqual, constant, list, numberOf, path, shown, text, textOf, UNKNOWN, type Value } from './values';

/** Every binary operator but `and` and `or`. */
export function applyOperator(operator: string, left: Value, right: Value): Value {
  const [leftText, rightText] = [textOf(left), textOf(right)];
  const areTexts = leftText !== undefined && rightText !== undefined;
  switch (operator) {
    case '/':
      return areTexts ? path(joinPaths([leftText, rightText])) : UNKNOWN;
    case '+':
      if (left.kind === 'list' && right.kind === 'list') return list([...left.items, ...right.items]);
      return areTexts ? text(leftText + rightText) : UNKNOWN;
    case '%':
      return text(leftText && percentFormat(leftText, right));
    case '==':
    case 'is':
      return constant(areEqual(left, right));
    case '!=':
    case 'is not':
      return constant(negate(areEqual(left, right)));
    case 'in':
      return constant(isIn(left, right));
    case 'not in':
      return constant(negate(isIn(left, right)));
    default:
      return constant(compare(operator, numberOf(left), numberOf(right)));
  }
}

export function negate(truth: boolean | undefined): boolean | undefined {
  return truth === undefined ? undefined : !truth;
}

/** Fills a template's fields. Undefined unless `fill` knows every one. */
export function fillFields(
  template: string,
  fields: RegExp,
  fill: (whole: string, name: string | undefined) => string | undefined,
): string | undefined {
  let isKnown = true;
  const filled = template.replace(fields, (whole, name: string | undefined) => {
    const value = fill(whole, name);
    isKnown &&= value !== undefined;
    return value ?? '';
  });
  return isKnown ? filled : undefined;
}

function percentFormat(template: string, values: Value): string | undefined {
  const positional = values.kind === 'list' ? [...values.items] : [values];
  return fillFields(template, /%(?:\((\w{1,64})\))?./g, (whole, name) => {
    if (whole === '%%') return '%';
    if (!/[sd]$/.test(whole)) return undefined;
    return shown(name && values.kind === 'record' ? values.fields.get(name) : positional.shift());
  });
}

function isIn(item: Value, container: Value): boolean | undefined {
  if (container.kind === 'list') {
    const matches = container.items.map((candidate) => areEqual(item, candidate));
    return matches.includes(true) || (matches.includes(undefined) ? undefined : false);
  }
  const [part, whole] = allTexts([item, container]) ?? [];
  if (part !== undefined) return whole?.includes(part);
  return item.kind === 'text' && container.kind === 'record' ? container.fields.has(item.text) : undefined;
}

function compare(operator: string, left: number | undefined, right: number | undefined): boolean | undefined {
  if (left === undefined || right === undefined) return undefined;
  return { '<': left < right, '<=': left <= right, '>': left > right, '>=': left >= right }[operator];
}
