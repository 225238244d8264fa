/** Set when bundling, by scripts/build-constants.ts. */
declare const __APP_VERSION__: string;
declare const __ENGINE_BUILD__: string;
