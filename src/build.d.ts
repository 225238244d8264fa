/** Set when bundling, by scripts/build-constants.ts. */
declare const __APP_VERSION__: string;
declare const __ENGINE_BUILD__: string;
/** The bytes of stats/doubles.wat and sae/cpu/rows.wat, compiled. */
declare const __DOUBLES_WASM__: number[];
declare const __ROWS_WASM__: number[];
