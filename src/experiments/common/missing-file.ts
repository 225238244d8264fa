import { InputError } from '../../model/errors.ts';
import type { FileRef } from './params.ts';

/** A notebook names a file that is not on this machine. */
export class MissingFile extends InputError {
  readonly file: FileRef;

  constructor(file: FileRef) {
    super(
      `This needs the file “${file.name}” (hash ${file.hash}), which is not on this machine. Attach it, or run the cell that made it.`,
    );
    this.file = file;
  }
}
