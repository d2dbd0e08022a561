export { createServer, type ServerOptions, type TidekeepServer } from './create-server.ts';
export * from './host/game-api.ts';
export type { Identify } from './http/callers.ts';
export type { Store } from './persistence/store.ts';
export { openStore } from './stores/open-store.ts';
