/**
 * The address names the open notebook: a link's own fragment, `#local=ID`, `#gallery=NAME` for a recording, or
 * `#preset=NAME` for one not yet run. Each may add `cell` and `view`. Opening one runs nothing and calls no other host.
 */
import { InputError } from '../../base/errors.ts';
import { type LinkTarget, readLink, VIEWS } from '../../notebook/link.ts';
import { checkSize, readNotebook } from '../../notebook/restore.ts';
import type { Notebook } from '../../notebook/schema.ts';
import { BLANK } from './document.ts';
import { errandCalled, waitFor } from './errands.ts';
import { loadSaved, type Stamp, save } from './library.ts';
import { tellFault, usePage } from './page.ts';
import { abandonRun, offerToResume } from './run.ts';
import { adopt, flushSaves, hasUnsavedWork, takeRescued, useSession } from './session.ts';

const FIRST_SCREEN = 'tour';
const OPENING = { label: 'Opening the notebook', job: 'open' };

interface Opened extends LinkTarget {
  notebook: Notebook;
  stamp?: Stamp;
  unsaved?: boolean;
}

function unreachable(): never {
  throw new InputError('The recording could not be fetched. Check your connection, and try again.');
}

async function fetchRecording(name: string): Promise<Notebook> {
  const response = /^[\w-][\w.-]*$/.test(name) ? await fetch(`notebooks/${name}.json`).catch(unreachable) : undefined;
  if (response && response.status >= 500) unreachable();
  if (!response?.ok) throw new InputError(`The gallery has no recording called “${name.slice(0, 60)}”.`);
  return readNotebook(new Uint8Array(await response.arrayBuffer().catch(unreachable)));
}

async function presetCalled(name: string): Promise<Notebook> {
  return name === 'blank' ? BLANK : (await import('../../notebook/presets/registry.ts')).presetNotebook(name);
}

/** The mark stays with each result, through edits and saves, until its cell is run here. */
async function openLink(link: string): Promise<Opened> {
  const { notebook, ...target } = await readLink(link);
  const cells = notebook.cells.map(({ result, ...cell }) =>
    result ? { ...cell, result: { ...result, provenance: { ...result.provenance, linked: true } } } : cell,
  );
  return { ...target, notebook: { ...notebook, cells } };
}

async function resolve(address: string): Promise<Opened> {
  const fields = new URLSearchParams(address.slice(1));
  const target = { cell: fields.get('cell') ?? undefined, view: VIEWS.find((view) => view === fields.get('view')) };
  const [local, preset, recording] = ['local', 'preset', 'gallery'].map((field) => fields.get(field));
  if (local) return { ...target, ...(await loadSaved(local)) };
  if (preset) return { ...target, notebook: await presetCalled(preset) };
  if (recording || fields.size === 0) return { ...target, notebook: await fetchRecording(recording ?? FIRST_SCREEN) };
  return openLink(address);
}

async function mayLeave(): Promise<boolean> {
  await flushSaves();
  return !hasUnsavedWork() || confirm('The open notebook has changes that could not be saved. Leave them behind?');
}

async function show({ notebook, stamp, unsaved, cell, view }: Opened, address: string): Promise<void> {
  if (!(await mayLeave())) throw new DOMException('Kept the open notebook.', 'AbortError');
  abandonRun();
  adopt(notebook, address, stamp, unsaved);
  // A message's button would act on a notebook that it was not meant for.
  const messages = usePage.getState().messages.filter(({ action }) => !action);
  usePage.setState({ cell, view, sought: cell, presenting: false, dialogs: [], doses: {}, messages });
  if (location.hash !== address) history.pushState(null, '', address || location.pathname);
  scrollTo(0, 0);
  offerToResume();
}

function fragmentOf(link: string): string {
  return link.includes('#') ? link.slice(link.indexOf('#')).trim() : '';
}

/** Takes a fragment, or a whole link from any copy of the lab. */
export function readAddress(link: string): Promise<Opened> {
  return link && !fragmentOf(link) ? openLink(link) : resolve(fragmentOf(link));
}

/** If it throws, the open notebook is untouched. */
export async function openAddress(link: string): Promise<void> {
  // The address may name the open notebook, whose last edit must be stored before it is read.
  await flushSaves();
  await show(await waitFor(OPENING, () => readAddress(link)), fragmentOf(link));
}

/** Adds it to the user's notebooks. With no room there, it still opens, and says that it is not saved. */
export async function openAsOwn(notebook: Notebook): Promise<void> {
  errandCalled(OPENING.job)?.cancel?.();
  const stamp = await save(notebook).catch(() => undefined);
  await show({ notebook, stamp, unsaved: !stamp }, stamp ? `#local=${stamp.id}` : '');
}

export async function readNotebookFile(file: File): Promise<Notebook> {
  checkSize(file.size, 'notebook');
  return readNotebook(new Uint8Array(await file.arrayBuffer()));
}

/** Opens what the address bar names. A bad address is reported, and the page stays where it was. */
export async function followAddress(fragment = location.hash): Promise<void> {
  try {
    await openAddress(fragment);
  } catch (error) {
    tellFault(error);
    // A later address has taken over.
    if (errandCalled(OPENING.job)) return;
    const { epoch, address } = useSession.getState();
    const wasFirstScreen = location.hash === '';
    history.replaceState(null, '', address || location.pathname);
    if (epoch === 0) await (wasFirstScreen ? adopt(BLANK, '') : followAddress());
  }
}

/** Opens the page. Work that the last page in this tab had no time to save is saved first. */
export async function start(): Promise<void> {
  try {
    const rescued = takeRescued();
    if (rescued) {
      const { text, address, stamp } = rescued;
      const notebook = readNotebook(text);
      const view = VIEWS.find((name) => address.includes(`view=${name}`));
      if (address === location.hash) return await show({ notebook, stamp, view, unsaved: true }, address);
      await save(notebook, stamp);
    }
  } catch (error) {
    tellFault(error);
  }
  await followAddress();
}
