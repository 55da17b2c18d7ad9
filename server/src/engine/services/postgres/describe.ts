import { isSecretName } from '../../run/mask/recognise';
import { bodyExcerpt, excerpt } from '../excerpt';
import type { Described } from '../traffic';
import { boundValues } from './frames';

const LITERAL = /'(?:[^']|'')*'?/g;
const LOOKED_AT = 8192;

/** `bind` is the message that gave a prepared statement its values. */
export function describe(sql: string, bind?: Buffer): Described {
  const text = sql.slice(0, LOOKED_AT).trim();
  // In a list of values, nothing beside a password says that it is one.
  const namesSecret = (text.replace(LITERAL, '').match(/\w+/g) ?? []).some((word) => isSecretName(word, false));
  const shown = namesSecret ? text.replace(LITERAL, "'[masked]'") : text;
  const values = bind && !namesSecret ? valuesIn(bind) : '';
  return { summary: excerpt(shown.replace(/\s*\n\s*/g, ' ')), ...(values !== '' && { body: excerpt(values) }) };
}

export function passwordsIn(sql: string): string[] {
  return [...sql.slice(0, LOOKED_AT).matchAll(/\bpassword\s+'([^']+)'/gi)].map(([, password = '']) => password);
}

function valuesIn(bind: Buffer): string {
  const { formats, values: all } = boundValues(bind);
  const values = all.slice(0, 100).map((value, index) => {
    if (!value) return 'NULL';
    const isBinary = (formats[index] ?? formats[0]) === 1;
    if (isBinary && value.length === 1 && value.readUInt8() < 2) return String(value[0] === 1);
    const isNumber = isBinary && [2, 4, 8].includes(value.length) && value[0] === 0;
    return isNumber ? BigInt(`0x${value.toString('hex')}`).toString() : `'${bodyExcerpt(value) ?? ''}'`;
  });
  return values.map((value, index) => `$${index + 1} = ${value}`).join(', ');
}
