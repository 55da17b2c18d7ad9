/** One versioned object. Controls that JSON lets through are escaped too, since this often lands in a terminal. */
export function jsonReport(fields: object): string {
  const text = JSON.stringify({ version: 1, ...fields }, undefined, 2);
  return `${text.replace(/[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|#(?=#(?:vso)?\[)/g, escapeUnit)}\n`;
}

function escapeUnit(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
