import { type ReactNode, useState } from 'react';
import { withoutResults } from '../../notebook/edit.ts';
import { type Agreement, compareRuns, type Reproduction } from '../../notebook/reproduce.ts';
import type { Notebook } from '../../notebook/schema.ts';
import { Button, DataTable, Dialog, Notice, plural, type Tone } from '../kit/index.ts';
import { Work } from '../shell/Work.tsx';
import { currentNotebook, editNotebook } from '../state/document.ts';
import { useAction } from '../state/hooks.ts';
import { requireModel } from '../state/models.ts';
import { cancelRun, runJob, wantsModel } from '../state/run.ts';

interface Report extends Reproduction {
  rerun: Notebook;
  failures: string[];
}

const TONES: Record<Agreement, Tone> = { identical: 'good', 'within the interval': 'caution', different: 'bad' };

async function reproduce(): Promise<Report | undefined> {
  const original = currentNotebook();
  const cells = original.cells.filter(({ result }) => result).map(({ id }) => id);
  if (wantsModel(original, cells) && !(await requireModel('main', true))) return undefined;
  const failures: string[] = [];
  const rerun = await runJob({ notebook: withoutResults(currentNotebook()), cells, fresh: true }, (event) => {
    if (event.type === 'failed') failures.push(`Cell “${event.cell}” failed. ${event.message}`);
  });
  return { ...compareRuns(original, rerun), rerun, failures };
}

function Findings({ report: { verdict, numbers, setUp, failures } }: { report: Report }): ReactNode {
  const same = numbers.filter((number) => number.verdict === 'identical').length;
  const differences = [...failures, ...setUp];
  return (
    <>
      <Notice tone={TONES[verdict]}>
        <p role="status">
          <b>Result: {verdict}.</b> {same} of {plural(numbers.length, 'number')} came out exactly the same.
        </p>
      </Notice>
      <section>
        <h3>What differed in the set-up</h3>
        {differences.length === 0 ? <p>Nothing.</p> : differences.map((line) => <p key={line}>{line}</p>)}
      </section>
      <DataTable
        label="Number by number"
        rows={numbers.map(({ cell, key, original, rerun, verdict }) => ({
          cell,
          number: key,
          theirs: String(original ?? '–'),
          yours: String(rerun ?? '–'),
          verdict,
        }))}
      />
    </>
  );
}

export function ReproduceDialog({ onClose }: { onClose(): void }): ReactNode {
  const { busy, fault, attempt } = useAction();
  const [report, setReport] = useState<Report>();

  function close(): void {
    if (busy) cancelRun();
    onClose();
  }

  function keep(rerun: Notebook): void {
    editNotebook(() => rerun);
    onClose();
  }

  const actions = report ? (
    <>
      <Button onClick={() => keep(report.rerun)}>Show my results instead</Button>
      <Button variant="primary" onClick={onClose}>
        Done
      </Button>
    </>
  ) : (
    <Button variant="primary" onClick={() => attempt(async () => setReport(await reproduce()))}>
      Rerun and compare
    </Button>
  );
  return (
    <Dialog title="Reproduce" wide={report !== undefined} actions={busy ? <Work /> : actions} onClose={close}>
      {report ? (
        <Findings report={report} />
      ) : (
        <p>
          This reruns every finished cell on your machine, with no cached replies, and compares the two runs number by
          number. The figures on the page stay as they are unless you choose yours.
        </p>
      )}
      {fault && <Notice tone="bad">{fault}</Notice>}
    </Dialog>
  );
}
