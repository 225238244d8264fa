/** node bench/cpu/student.js FOLDER, where FOLDER holds SmolLM2-135M-Instruct. Prints seconds since loading began. */
import { openWorker } from '../../scripts/in-worker.js';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name the folder that holds SmolLM2-135M-Instruct.');

// The page is not cross-origin isolated, so it has one thread.
const worker = await openWorker('bench/cpu/student-worker.ts');
const { result } = await worker.run(folder).finally(() => worker.close());
console.log(JSON.stringify(result, null, 2));
