import { report } from './io.ts';

/** A terminal's line is redrawn often; a log gets a line now and then. Quick work prints nothing. */
const INTERVAL_MS = process.stderr.isTTY ? 500 : 10_000;

export function megabytes(done: number, total: number): string {
  return `${Math.round(done / 1e6)} of ${Math.round(total / 1e6)} MB`;
}

function percent(done: number, total: number): string {
  return `${Math.floor((100 * done) / total)}%`;
}

/** Reports a task's progress on standard error. */
export function progressLine(task: string, describe = percent): (done: number, total: number) => void {
  let last = performance.now();
  let shown = false;
  return (done, total) => {
    const finished = done >= total;
    if (finished ? !shown : performance.now() - last < INTERVAL_MS) return;
    last = performance.now();
    shown = !finished;
    const line = `${task}: ${describe(done, total)}`;
    if (process.stderr.isTTY) process.stderr.write(`\r${line}\x1b[K${finished ? '\n' : ''}`);
    else report(line);
  };
}
