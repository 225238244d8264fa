/** One cell at a time, in large type. An experiment first puts its question, and the next step reveals the answer. */
import { ChevronLeft, ChevronRight, X } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { EXPERIMENTS } from '../../experiments/registry.ts';
import type { Cell } from '../../notebook/schema.ts';
import { ExperimentCell } from '../cell/ExperimentCell.tsx';
import { NoteCell } from '../cell/NoteCell.tsx';
import { Button, IconButton } from '../kit/controls.tsx';
import { FigureZoom } from '../kit/Figure.tsx';
import { useNotebook } from '../state/document.ts';
import { modelName } from '../state/models.ts';
import { usePage } from '../state/page.ts';
import './present.css';

const STEPS: Record<string, number> = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

function Question({ cell, onReveal }: { cell: Cell; onReveal(): void }): ReactNode {
  const experiment = EXPERIMENTS.get(cell.kind);
  return (
    <div className="question">
      <p className="eyebrow">{experiment?.title}</p>
      <h2>{experiment?.question}</h2>
      <Button variant="primary" onClick={onReveal}>
        Reveal
      </Button>
    </div>
  );
}

export default function Present(): ReactNode {
  const { title, cells, model } = useNotebook();
  const sought = usePage((page) => page.sought);
  const [place, setPlace] = useState(0);
  const [revealed, setRevealed] = useState<string[]>([]);
  const cell: Cell | undefined = cells[Math.min(place, cells.length - 1)];
  const hidden = cell !== undefined && cell.kind !== 'note' && !revealed.includes(cell.id);

  function step(by: number): void {
    if (hidden && by > 0) setRevealed([...revealed, cell.id]);
    else setPlace(Math.max(0, Math.min(cells.length - 1, place + by)));
    scrollTo(0, 0);
  }

  const leave = (): void => usePage.setState({ presenting: false, sought: cell?.id });

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as Element;
    if (target.closest('dialog')) return;
    if (event.key === 'Escape') leave();
    // Arrows belong to a control that has the focus. A clicker's Page keys always step.
    if (!STEPS[event.key] || (event.key.startsWith('Arrow') && target.matches('input, select, textarea'))) return;
    event.preventDefault();
    step(STEPS[event.key]);
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);

  // A panel may open another cell, as a card opens the bench.
  useEffect(() => {
    if (!sought) return;
    setPlace(
      Math.max(
        0,
        cells.findIndex(({ id }) => id === sought),
      ),
    );
    setRevealed((ids) => [...ids, sought]);
    usePage.setState({ sought: undefined });
  }, [sought, cells]);

  const Slide = cell?.kind === 'note' ? NoteCell : ExperimentCell;
  return (
    <div className="present">
      <main key={cell?.id}>
        {place === 0 && <h1>{title}</h1>}
        <FigureZoom value={innerWidth < 900 ? 1 : Math.min(innerWidth / 1000, innerHeight / 600)}>
          {cell &&
            (hidden ? <Question cell={cell} onReveal={() => step(1)} /> : <Slide cell={cell} editable={false} />)}
        </FigureZoom>
      </main>
      <nav aria-label="Slides">
        <span className="present-title">
          {title} · {modelName(model)}
        </span>
        <IconButton label="Previous" disabled={place === 0} onClick={() => step(-1)}>
          <ChevronLeft />
        </IconButton>
        <span aria-live="polite">
          {place + 1} of {cells.length}
        </span>
        <IconButton label="Next" disabled={!hidden && place >= cells.length - 1} onClick={() => step(1)}>
          <ChevronRight />
        </IconButton>
        <IconButton label="Stop presenting" onClick={leave}>
          <X />
        </IconButton>
      </nav>
    </div>
  );
}
