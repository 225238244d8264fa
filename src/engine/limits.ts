/** A reply under an edit is a short opening: the lab measures refusal, and is not a way to get harmful text. */
export const EDITED_REPLY_LIMIT = 128;

/** Bytes of working memory beyond the weights. */
export const DEFAULT_MEMORY_BUDGET = 2 ** 30;

/** Activations that the scheduler keeps between two stages of a run, in numbers: 128 MiB. */
export const HELD_NUMBERS = 2 ** 25;
