import type { CollectorSettings } from '../../../config/collector-settings';
import type { Span } from '../../../text/span';

export type CollectorLanguage = 'python' | 'shell' | 'other';

export function requiredMarkers(language: CollectorLanguage, settings: CollectorSettings): readonly string[] {
  const { markers, deployFlag, constant } = settings;
  return markers ?? [deployFlag, language === 'python' ? `${constant}.resolve()` : constant];
}

/** A plain text search, which a comment satisfies. */
export function missingMarkers(text: string, language: CollectorLanguage, settings: CollectorSettings): string[] {
  return requiredMarkers(language, settings).filter(
    (marker) => !spellingsOf(marker, settings).some((spelling) => text.includes(spelling)),
  );
}

export function occurrencesOf(marker: string, text: string, settings: CollectorSettings): Span[] {
  const found: Span[] = [];
  for (const spelling of spellingsOf(marker, settings)) {
    for (
      let start = text.indexOf(spelling);
      start >= 0 && start < text.length;
      start = text.indexOf(spelling, start + 1)
    ) {
      found.push({ start, end: start + spelling.length });
    }
  }
  return found.sort((first, second) => first.start - second.start);
}

/** The name that an argument parser gives a flag, such as `go_live` for `--go-live`. */
export function flagIdentifier(flag: string): string {
  return flag.replace(/^-+/, '').replace(/\W/g, '_');
}

function spellingsOf(marker: string, { constant }: CollectorSettings): string[] {
  return marker === `${constant}.resolve()` ? [marker, `os.path.realpath(${constant})`] : [marker];
}
