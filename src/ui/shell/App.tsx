import { lazy, type ReactNode, useEffect, useLayoutEffect } from 'react';
import { Boundary } from '../cell/Boundary.tsx';
import { travel, useNotebook } from '../state/document.ts';
import { usePage } from '../state/page.ts';
import { usePreferences } from '../state/preferences.ts';
import { useSession } from '../state/session.ts';
import { Article, Embed } from './Article.tsx';
import { Outline } from './Outline.tsx';
import { Status } from './Status.tsx';
import { TopBar } from './TopBar.tsx';
import './shell.css';

const Present = lazy(() => import('./Present.tsx'));
const Dialogs = lazy(() => import('../dialogs/Dialogs.tsx'));

/** A text field keeps its own undo. */
function onKey(event: KeyboardEvent): void {
  const typing = (event.target as Element).matches('textarea, input:not([type=range], [type=radio], [type=checkbox])');
  const key = event.key.toLowerCase();
  if (typing || !(event.ctrlKey || event.metaKey) || !['z', 'y'].includes(key)) return;
  event.preventDefault();
  travel(key === 'y' || event.shiftKey ? 'redo' : 'undo');
}

function View(): ReactNode {
  const view = usePage((page) => (page.presenting ? 'present' : page.view));
  if (view === 'embed') return <Embed />;
  if (view === 'present') return <Present />;
  return (
    <>
      <TopBar />
      <div className="layout">
        <Outline />
        <Article />
      </div>
    </>
  );
}

export function App(): ReactNode {
  const title = useNotebook((notebook) => notebook.title);
  const epoch = useSession((session) => session.epoch);
  const theme = usePreferences((preferences) => preferences.theme);
  const hasDialog = usePage((page) => page.dialogs.length > 0);

  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    document.title = `${title} · Yantra`;
  }, [theme, title]);
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);

  return (
    <>
      <Boundary key={epoch} what="The page">
        <View />
      </Boundary>
      {hasDialog && (
        <Boundary what="The dialog">
          <Dialogs />
        </Boundary>
      )}
      <Status />
    </>
  );
}
