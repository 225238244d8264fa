import { expose } from 'comlink';
import { createLab } from '../src/notebook/browser/create-lab.ts';

// Held for as long as this worker lives: the page waits on it to learn of a silent crash.
navigator.locks?.request(self.name, () => new Promise(() => postMessage('locked')));

// This file is one folder below the site's root, both as source and once built.
expose(createLab(new URL('..', self.location.href)));
