import { fileURLToPath } from 'node:url';
import { type Request, type RequestHandler, Router } from 'express';
import type { OperatorConsole } from '../console/console.ts';
import { Monitor } from '../ops/monitor.ts';
import type { AdminToken } from './admin-token.ts';
import { bearerToken } from './callers.ts';
import { consoleRoutes } from './console-routes.ts';
import { servePage } from './page.ts';

/** This file is two folders deep in the source, and three in the build. */
const PAGE = fileURLToPath(
  new URL(import.meta.url.endsWith('.ts') ? '../../dist/console' : '../../console', import.meta.url),
);
const PAGE_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

export interface OpsSetup {
  token: AdminToken;
  operator(): Promise<OperatorConsole>;
  /** Is called for a request that lacks the token, before it is refused. */
  countRefusal?(request: Request): Promise<void>;
}

/** The metrics, the figures of every process and the console, which all need the admin token. */
export function opsRoutes({ token, operator, countRefusal }: OpsSetup): Router {
  const admin: RequestHandler = async (request, response, next) => {
    response.set('Cache-Control', 'no-store');
    // Prometheus sends its credentials as a bearer token.
    if (!token.is(bearerToken(request)) && !token.isIn(request)) {
      await countRefusal?.(request);
      token.require(request, bearerToken(request));
    }
    next();
  };
  const monitor = async () => Monitor.of((await operator()).core);
  return Router()
    .get('/metrics', admin, async (_request, response) => {
      const { metrics } = await monitor();
      response.set('Content-Type', metrics.contentType).end(await metrics.text());
    })
    .get('/api/ops', admin, async (_request, response) => void response.json(await (await monitor()).info()))
    .use('/api/console', admin, consoleRoutes(operator));
}

/** The operator's page, with the routes that it reads beside it, so that it works under any path. */
export function opsPage(setup: OpsSetup): Router {
  return Router()
    .use(opsRoutes(setup))
    .get('/', (request, response, next) => {
      const [path = ''] = request.originalUrl.split('?');
      // Relative, since a proxy may have taken a prefix off.
      if (!path.endsWith('/')) return response.redirect(`./${path.split('/').at(-1)}/`);
      next();
    })
    .get(
      ['/', '/index.html', '/assets/*file'],
      (_request, response, next) => {
        response.set({ 'Content-Security-Policy': PAGE_POLICY, 'X-Content-Type-Options': 'nosniff' });
        next();
      },
      servePage(PAGE),
    );
}
