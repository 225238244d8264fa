import './no-eval.ts';
import './theme/fonts/fonts.css';
import './theme/tokens.css';
import './theme/base.css';
import './kit/kit.css';
import { createRoot } from 'react-dom/client';
import { App } from './shell/App.tsx';
import { followAddress, start } from './state/navigation.ts';
import { hasUnsavedWork, rescueUnsaved, takeRescued } from './state/session.ts';

/** The first screen has the network to itself for this long. Then the rest of the site is stored, for use offline. */
const OFFLINE_DELAY_MS = 4000;

function storeForOffline(): void {
  // A browser that refuses, as some do in a private window, still has the whole lab while it is online.
  navigator.serviceWorker?.register('./sw.js').catch(() => {});
}

/** A field hands its text to the notebook when it loses the focus. */
function finishTyping(): void {
  (document.activeElement as HTMLElement | null)?.blur();
}

// A first save may rewrite the address before this event is heard.
addEventListener('hashchange', ({ newURL }) => followAddress(new URL(newURL).hash));
addEventListener('beforeunload', (event) => {
  finishTyping();
  if (hasUnsavedWork()) event.preventDefault();
});
addEventListener('pagehide', () => {
  finishTyping();
  rescueUnsaved();
});
// A page that comes back alive goes on saving by itself.
addEventListener('pageshow', (event) => event.persisted && takeRescued());

start().then(() => {
  createRoot(document.getElementById('root') as HTMLElement).render(<App />);
  if (import.meta.env.PROD) setTimeout(storeForOffline, OFFLINE_DELAY_MS);
});
