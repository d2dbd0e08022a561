import type { RequestHandler } from 'express';
import type { Logger } from 'pino';
import { watchHosts } from '../saved-room/hosting/room-hosts.ts';
import type { Store } from '../storage/store.ts';

export interface ConsoleOptions {
  /** Without one, every route is closed. */
  adminToken: string | undefined;
  /** Which `saving.store` to show, if the server's rooms use more than one. */
  store?: string | Store;
  /** Gets a line for each action. By default they go to standard error as JSON. */
  log?: Logger;
}

/**
 * Express middleware for a Colyseus server with SavedRooms: the operator's page, its routes and `metrics`, under
 * the path at which it is mounted. Mount it in every process, since it is also what enforces bans there.
 */
export function operatorConsole(options: ConsoleOptions): RequestHandler {
  // Loaded only now, so that a server without the console does not pay for it.
  const mounted = import('./mounted.ts').then(({ mountedConsole }) => mountedConsole(options));
  watchHosts(async (host) => void (await (await mounted).attach(host)));
  return (request, response, next) =>
    void mounted.then(({ routes }) => routes(request, response, next), next);
}
