import { type Request, type RequestHandler, Router } from 'express';
import { z } from 'zod';
import {
  ANNOUNCEMENT_LENGTH,
  MOST_ROWS,
  REASON_LENGTH,
  SEARCH_LENGTH,
  worldOrders,
} from '../../shared/protocol/console.ts';
import { typedText } from '../../shared/protocol/text.ts';
import type { Action } from '../console/action-log.ts';
import type { OperatorConsole } from '../console/console.ts';
import type { FoundPlayer } from '../console/players.ts';
import { isId } from '../storage/ids.ts';
import { validate } from '../storage/validate.ts';
import { jsonBody } from './body.ts';

const id = z.string().refine(isId, 'must be an id');
const search = z.string().trim().max(SEARCH_LENGTH).optional();
const limit = z.coerce.number().int().min(1).max(MOST_ROWS).optional();
const flag = z.stringbool().optional();
const page = z.strictObject({ search, limit, cursor: z.string().optional() });

const queries = {
  live: z.strictObject({ search, limit, sort: z.enum(worldOrders).optional() }),
  worlds: page.extend({ parked: flag }),
  players: page.extend({ banned: flag }),
  state: z.strictObject({
    path: z.array(z.string()),
    offset: z.coerce.number().int().min(0).optional(),
  }),
};
const bodies = {
  none: z.strictObject({}),
  reason: z.strictObject({ reason: typedText(REASON_LENGTH).optional() }),
  move: z.strictObject({ to: id.optional() }),
  rollback: z.strictObject({ revision: z.int() }),
  announce: z.strictObject({ message: typedText(ANNOUNCEMENT_LENGTH) }),
};

/** Read from the URL itself, because the app in which the console is mounted may parse queries in any way. */
function queryOf<Query>(request: Request, schema: z.ZodType<Query>, list?: string): Query {
  const { searchParams } = new URL(request.url, 'http://localhost');
  const query = { ...Object.fromEntries(searchParams), ...(list && { [list]: searchParams.getAll(list) }) };
  return validate(schema, query, 'bad_request', 'query');
}

function untilClosed(request: Request): { signal: AbortSignal } {
  const closed = new AbortController();
  request.res?.once('close', () => closed.abort());
  return { signal: closed.signal };
}

const idIn = (request: Request) => validate(id, request.params.id, 'bad_request', 'id');

/** What to log of an action, and how to do it. */
type Plan = [facts: Omit<Action, 'action'>, run: () => Promise<unknown>];

/** Whoever uses these has already checked the admin token. */
export function consoleRoutes(findOperator: () => Promise<OperatorConsole>): Router {
  const router = Router();
  const answer =
    (handle: (operator: OperatorConsole, request: Request) => Promise<unknown>): RequestHandler =>
    async (request, response) => {
      const result = await handle(await findOperator(), request);
      if (result === undefined) response.status(204).end();
      else response.json(result);
    };
  const read = (path: string, handle: Parameters<typeof answer>[0]) => router.get(path, answer(handle));

  /** The only way to add a route that changes anything, so each of them is logged. It is named by its last word. */
  function action<Body>(
    path: string,
    schema: z.ZodType<Body>,
    plan: (operator: OperatorConsole, body: Body, request: Request) => Plan | Promise<Plan>,
  ) {
    const name = path.split('/').at(-1) as string;
    router.post(
      path,
      answer(async (operator, request) => {
        const [facts, run] = await plan(operator, await jsonBody(request, schema), request);
        return operator.actionLog.run({ action: name, address: request.ip, ...facts }, run);
      }),
    );
  }

  type Details = { reason?: string; revision?: number; to?: string };
  const worldAction = <Body extends Details>(
    name: string,
    schema: z.ZodType<Body>,
    act: (operator: OperatorConsole, world: string, body: Body) => Promise<unknown>,
  ) =>
    action(`/worlds/:id/${name}`, schema, (operator, body, request) => {
      const world = idIn(request);
      return [
        { world, text: body.reason, revision: body.revision, process: body.to },
        () => act(operator, world, body),
      ];
    });

  /** The log gets the server's id for a player, and never an account's id, which its player may have chosen. */
  const playerAction = <Body extends Details>(
    name: string,
    schema: z.ZodType<Body>,
    act: (operator: OperatorConsole, player: FoundPlayer, body: Body) => Promise<unknown>,
  ) =>
    action(`/players/:id/${name}`, schema, async (operator, body, request): Promise<Plan> => {
      const player = await operator.players.require(String(request.params.id));
      return [{ player: player.id, text: body.reason }, () => act(operator, player, body)];
    });

  read('/live', ({ worlds }, request) => worlds.live(queryOf(request, queries.live)));
  read('/worlds', ({ worlds }, request) =>
    worlds.stored({ ...queryOf(request, queries.worlds), ...untilClosed(request) }),
  );
  read('/worlds/:id', ({ worlds }, request) => worlds.detail(idIn(request)));
  read('/worlds/:id/state', ({ worlds }, request) =>
    worlds.state(idIn(request), queryOf(request, queries.state, 'path')),
  );
  worldAction('park', bodies.reason, ({ worlds }, world, { reason }) => worlds.park(world, reason));
  worldAction('unpark', bodies.none, ({ worlds }, world) => worlds.unpark(world));
  worldAction('move', bodies.move, async ({ core }, world, { to }) => ({
    processId: await core.placement.move(world, to),
  }));
  worldAction('close', bodies.none, ({ worlds }, world) => worlds.close(world));
  worldAction('rollback', bodies.rollback, ({ worlds }, world, { revision }) =>
    worlds.rollBack(world, revision),
  );
  worldAction('delete', bodies.none, ({ worlds }, world) => worlds.delete(world));

  read('/players', ({ players }, request) =>
    players.search({ ...queryOf(request, queries.players), ...untilClosed(request) }),
  );
  read('/players/:id', async ({ players }, request) =>
    players.detail(await players.require(String(request.params.id))),
  );
  playerAction('kick', bodies.none, ({ players }, player) => players.kick(player));
  playerAction('ban', bodies.reason, ({ players }, player, { reason }) => players.ban(player, reason));
  playerAction('unban', bodies.none, ({ players }, player) => players.unban(player));
  playerAction('revoke', bodies.none, ({ players }, player) => players.revoke(player));

  action('/announce', bodies.announce, (operator, { message }) => [
    { text: message },
    () => operator.reach('announce', message),
  ]);
  for (const name of ['drain', 'undrain'])
    action(`/processes/:id/${name}`, bodies.none, ({ core }, _body, request) => {
      const process = idIn(request);
      return [{ process }, () => core.placement.drain(process, name === 'drain')];
    });
  read('/actions', (operator) => operator.recentActions());
  return router;
}
