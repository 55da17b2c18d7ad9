import type { EvidenceView, FromPanel, ToPanel } from '../../server/src/protocol/panel';
import type { Choices } from './model/state';

/** What surrounds the page: the editor, or a browser that shows an exported file. */
export interface Host {
  /** Absent in an exported page, which therefore draws no button that needs the editor. */
  readonly send?: (message: FromPanel) => void;
  /** Absent where the browser offers no clipboard. */
  readonly copy?: (sha256: string) => Promise<void>;
  readonly savedChoices: Partial<Choices>;
  readonly saveChoices?: (choices: Choices) => void;
  readonly listen: (receive: (message: ToPanel) => void) => void;
}

export function connectHost(): Host {
  const embedded = document.getElementById('evidence');
  return embedded ? exportedHost(JSON.parse(embedded.textContent) as EvidenceView) : editorHost();
}

function editorHost(): Host {
  const editor = acquireVsCodeApi();
  return {
    send: (message) => editor.postMessage(message),
    copy: async (sha256) => editor.postMessage({ type: 'copy', sha256 }),
    savedChoices: editor.getState() ?? {},
    saveChoices: (choices) => editor.setState(choices),
    listen(receive) {
      window.addEventListener('message', (event: MessageEvent<ToPanel>) => {
        // The editor relays messages from a frame of the page's own origin.
        if (event.origin === window.origin) receive(event.data);
      });
      editor.postMessage({ type: 'ready' });
    },
  };
}

function exportedHost(view: EvidenceView): Host {
  return {
    copy: window.isSecureContext ? (sha256) => navigator.clipboard.writeText(sha256) : undefined,
    savedChoices: {},
    listen: (receive) => receive({ type: 'view', view, trusted: false }),
  };
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  getState(): Partial<Choices> | undefined;
  setState(state: Choices): void;
};
