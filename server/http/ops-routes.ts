import { type RequestHandler, Router } from 'express';
import type { Ops } from '../ops/ops.ts';
import { bearerToken, type Callers } from './callers.ts';

export function opsRoutes(ops: Ops, callers: Callers): Router {
  const admin: RequestHandler = async (request, response, next) => {
    response.set('Cache-Control', 'no-store');
    // Prometheus sends its credentials as a bearer token.
    if (!callers.isAdminToken(bearerToken(request))) {
      await callers.spend('requests', request);
      callers.requireAdmin(request);
    }
    next();
  };
  return Router()
    .get('/metrics', admin, async (_request, response) => {
      response.set('Content-Type', ops.metrics.contentType).end(await ops.metrics.metrics());
    })
    .get('/api/ops', admin, async (_request, response) => void response.json(await ops.info()));
}
