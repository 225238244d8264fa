/** Reads and hashes pieces of a file. A browser hashes on the thread that asks, so each of these workers adds a core. */
import { expose } from 'comlink';

expose(async (piece: Blob) => crypto.subtle.digest('SHA-256', await piece.arrayBuffer()));
