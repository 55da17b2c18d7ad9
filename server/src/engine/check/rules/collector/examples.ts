/** The collectors in the rules' examples: an opening, and a body that differs. */
export function pythonCollector(body: string, top = ''): string {
  return `${top}import sys
from pathlib import Path

SNAPSHOT_PATH = Path.home() / ".fleet" / "snapshot.json"

${body}`;
}

export const GUARD = `if "--deploy" not in sys.argv:
    sys.exit(f"pass --deploy to write {SNAPSHOT_PATH.resolve()}")
`;

export const WRITE = 'SNAPSHOT_PATH.write_text("{}")\n';
