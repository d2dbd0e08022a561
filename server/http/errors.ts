import type { ErrorRequestHandler, Request } from 'express';
import type { Logger } from 'pino';
import { errorStatus, TidekeepError } from '../../shared/protocol/errors.ts';
import type { Game } from '../define-game/define-game.ts';
import { withoutSecrets } from '../define-game/secrets.ts';

const gameIds = new WeakMap<Request, string>();

/** Notes that a request works on a world of this game, whose secrets its errors must then keep. */
export function concernGame(request: Request, gameId: string): void {
  gameIds.set(request, gameId);
}

/** Answers an error as JSON. What the caller may not be told goes to the log. */
export function sendError(games: readonly Game[], log: Logger): ErrorRequestHandler {
  const forCaller = (error: unknown, request: Request): TidekeepError => {
    if (!(error instanceof TidekeepError))
      return new TidekeepError('internal', 'Something went wrong on the server');
    const gameId = gameIds.get(request);
    return gameId === undefined
      ? error
      : withoutSecrets(
          error,
          games.find(({ id }) => id === gameId),
        );
  };
  return (error, request, response, _next) => {
    const isMalformed = error?.status >= 400 && error.status < 500;
    const told = isMalformed
      ? new TidekeepError('bad_request', 'The request is malformed')
      : forCaller(error, request);
    if (!isMalformed && told !== error)
      log.error({ err: error, route: request.route?.path }, 'request failed');
    response.status(errorStatus[told.code]).json({ error: { code: told.code, message: told.message } });
  };
}
