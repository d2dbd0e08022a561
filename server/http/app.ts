import express, { type Express, Router } from 'express';
import helmet from 'helmet';
import type { Logger } from 'pino';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { ADMIN_HEADER, type ServerInfo } from '../../shared/protocol/http.ts';
import type { Host } from '../define-game/host.ts';
import { allows } from '../define-game/secrets.ts';
import { Replays } from '../define-game/watching/replays.ts';
import type { Ops } from '../ops/ops.ts';
import { formatsOf } from '../saves/write-save.ts';
import { AdminToken } from './admin-token.ts';
import { Callers, type Identify } from './callers.ts';
import { allowOrigins } from './cors.ts';
import { sendError } from './errors.ts';
import { historyRoutes } from './history-routes.ts';
import { memberRoutes } from './member-routes.ts';
import { openRoutes } from './open-routes.ts';
import { type OpsSetup, opsPage, opsRoutes } from './ops-routes.ts';
import { servePage } from './page.ts';
import { playerRoutes } from './player-routes.ts';
import { replayRoutes } from './replay-routes.ts';
import { Uploads } from './uploads.ts';
import { worldRoutes } from './world-routes.ts';

export interface AppOptions {
  /** Lets `X-Admin-Token` use the console, make scenarios, read metrics and pass quotas. Without one, those are closed. */
  adminToken?: string;
  /** Makes creating or importing a world need this in `X-Create-Key`. Joining one never does. */
  createKey?: string;
  /** Takes callers' addresses from the `X-Forwarded-For` of one proxy in front. */
  trustProxy?: boolean;
  identify?: Identify;
  /** File URLs of modules that export the games. A game that allows imports needs them, to open uploads elsewhere. */
  gameModules?: readonly (string | URL)[];
  /** Adds your own routes. They come before the page, and an error that they throw becomes JSON. */
  routes?(app: Express, callers: Pick<Callers, 'requirePlayer' | 'requireAdmin'>): void;
  /** A folder of static files to serve at `/`. */
  page?: string;
  /** Origins whose pages may call this server, such as `http://localhost:5173`. By default only its own may. */
  allowOrigins?: readonly string[];
}

interface AppSetup extends AppOptions {
  host: Host;
  ops: Ops;
  log: Logger;
  /** Where, beside the page's own origin, seats may send its sockets, as sources of a content policy. */
  socketSources: string[];
  shareUrl(): string | undefined;
}

function securityHeaders(sockets: string[]) {
  return helmet({
    // No upgrade of requests: friends on one network play over plain HTTP.
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'self'"],
        connectSrc: ["'self'", ...sockets],
        imgSrc: ["'self'", 'data:', 'blob:'],
        objectSrc: ["'none'"],
        baseUri: ["'none'"],
        formAction: ["'none'"],
        frameAncestors: ["'none'"],
      },
    },
    // Browsers complain of these on plain HTTP, and whether a whole domain is HTTPS is for its proxy to say.
    crossOriginOpenerPolicy: false,
    originAgentCluster: false,
    strictTransportSecurity: false,
  });
}

function apiRoutes({ host, ops, shareUrl, gameModules, log }: AppSetup, callers: Callers): Router {
  const games = host.games.map((game) => {
    const { id, title, maxPlayers } = game;
    const allow = {
      export: allows(game, 'export'),
      import: allows(game, 'import'),
      seed: allows(game, 'seed'),
    };
    const open = game.open || undefined;
    return { id, title, maxPlayers, open, scenarios: [...game.scenarios], formats: formatsOf(game), allow };
  });
  const replays = new Replays(host, log);
  return Router()
    .use(async (request, response, next) => {
      response.set('Cache-Control', 'no-store');
      await callers.spend('requests', request);
      if (request.get(ADMIN_HEADER)) callers.requireAdmin(request);
      next();
    })
    .get(
      '/server',
      (_request, response) => void response.json({ games, shareUrl: shareUrl() } satisfies ServerInfo),
    )
    .use('/players', playerRoutes(host, callers))
    .use(openRoutes(host, callers, ops))
    .use(
      '/worlds',
      memberRoutes(host, callers),
      worldRoutes(host, callers, ops, new Uploads(host.games, gameModules), replays, log),
      historyRoutes(host, callers, replays),
      replayRoutes(host, callers, replays),
    );
}

export function createApp(setup: AppSetup): Express {
  const { host, page } = setup;
  const token = new AdminToken(setup.adminToken);
  const callers = new Callers(host.core, token, setup.identify, setup.createKey);
  const ops: OpsSetup = {
    token,
    operator: async () => setup.ops.operator,
    countRefusal: (request) => callers.spend('requests', request),
  };
  const app = express()
    .set('etag', false)
    .set('trust proxy', setup.trustProxy ? 1 : false);
  app.use(securityHeaders(setup.socketSources));
  if (setup.allowOrigins) app.use(allowOrigins(setup.allowOrigins));
  app.get('/healthz', (_request, response) => void response.json({ ok: true }));
  app.get('/readyz', async (_request, response) => {
    await host.requireReady();
    response.json({ ok: true });
  });
  app.use(opsRoutes(ops));
  app.use('/api', apiRoutes(setup, callers));
  setup.routes?.(app, {
    requirePlayer: callers.requirePlayer.bind(callers),
    requireAdmin: callers.requireAdmin.bind(callers),
  });
  // The pattern has Express decode the path, so that a malformed one is refused like any other bad request.
  if (page) app.get('/{*path}', servePage(page));
  app.use('/console', opsPage(ops));
  app.use(() => {
    throw new TidekeepError('not_found', 'There is no such route');
  });
  return app.use(sendError(host.games, setup.log));
}
