import { DEFAULT_COLLECTOR_SETTINGS } from '../config/collector-settings';

const DIRECTIVE = /^[ \t]{0,80}#[ \t]{0,8}gateproof:[ \t]{0,8}collector\b/m;

/** Whether a file that the project file does not list gets the collector rules all the same. */
export function declaresCollector(baseName: string, text: string): boolean {
  if (/collect/i.test(baseName) && text.includes(DEFAULT_COLLECTOR_SETTINGS.constant)) return true;
  return text.includes('gateproof:') && DIRECTIVE.test(text);
}
