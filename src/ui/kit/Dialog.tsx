import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { IconButton } from './controls.tsx';

interface DialogProps {
  title: string;
  wide?: boolean;
  /** Buttons, kept in view at the foot. */
  actions?: ReactNode;
  children: ReactNode;
  onClose(): void;
}

/** A modal dialog, open for as long as it is mounted. */
export function Dialog({ title, wide, actions, children, onClose }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    return () => {
      if (document.activeElement === document.body) (opener as HTMLElement | null)?.focus({ preventScroll: true });
    };
  }, []);

  /** Escape only asks: the dialog closes when its owner unmounts it. A cancelled file picker bubbles here too. */
  function onCancel(event: React.SyntheticEvent): void {
    if (event.target !== dialog.current || !event.cancelable) return;
    event.preventDefault();
    onClose();
  }

  return (
    <dialog
      ref={dialog}
      className={wide ? 'dialog wide' : 'dialog'}
      aria-labelledby={heading}
      onCancel={onCancel}
      onClose={onClose}
    >
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton label="Close" onClick={onClose}>
          <X />
        </IconButton>
      </header>
      <div className="dialog-body stack">{children}</div>
      {actions && <footer className="row">{actions}</footer>}
    </dialog>
  );
}
