import { Check, Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Button, Field } from '../kit/index.ts';

/** A browser may refuse the clipboard, so the text is always there to select. */
export function Copyable({ label, text, rows }: { label: string; text: string; rows: number }): ReactNode {
  return (
    <Field label={label}>
      {(id) => (
        <textarea
          id={id}
          className="code"
          readOnly
          rows={rows}
          value={text}
          onFocus={(event) => event.target.select()}
        />
      )}
    </Field>
  );
}

interface Attempt {
  text: string;
  label: string;
}

async function copy(text: string): Promise<Attempt> {
  try {
    await navigator.clipboard.writeText(text);
    return { text, label: 'Copied' };
  } catch {
    return { text, label: 'Not allowed: copy it by hand' };
  }
}

export function CopyButton({ text, atOnce }: { text: string; atOnce?: boolean }): ReactNode {
  const [attempt, setAttempt] = useState<Attempt>();
  useEffect(() => {
    if (atOnce) copy(text).then(setAttempt);
  }, [atOnce, text]);
  const label = attempt?.text === text ? attempt.label : 'Copy';
  return (
    <Button variant="primary" aria-live="polite" onClick={() => copy(text).then(setAttempt)}>
      {label === 'Copied' ? <Check /> : <Copy />} {label}
    </Button>
  );
}
