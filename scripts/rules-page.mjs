import { writeFileSync } from 'node:fs';
import { loadSource } from './load-source.mjs';

const { page } = await loadSource(`
  import { RULES } from './server/src/engine/check/rules/catalogue';
  import { rulesPage } from './server/src/report/rules-page';
  export const page = rulesPage(RULES);
`);
writeFileSync('docs/rules.md', page);
