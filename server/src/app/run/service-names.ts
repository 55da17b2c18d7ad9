import { parseService } from '../../engine/services/names';

/** The usage error for a badly spelled service, if it is one. */
export function problemWithService(text: string, flag: 'read' | 'connect'): string | undefined {
  const parsed = parseService(text, flag);
  const shown = text.replace(/(?<=:\/\/).*@|\?.*/gs, '');
  return parsed.ok ? undefined : `--${flag} ${JSON.stringify(shown)} names no service. ${parsed.problem}`;
}
