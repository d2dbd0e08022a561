import { parseCookie, stringifySetCookie } from 'cookie';
import { type Request, Router } from 'express';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { findGuest } from '../accounts/players.ts';
import type { Store } from '../storage/store.ts';
import { bearerToken, type Callers } from './callers.ts';

const PREFIX = 'tidekeep-';
/** The longest that browsers keep a cookie. Each visit renews it. */
const LIFETIME_SECONDS = 400 * 86_400;
const MOST_COOKIES = 20;

/** Servers on one host share their cookies whatever their ports, so each is named after its player. */
async function knownCookies(store: Store, request: Request) {
  const ours = Object.entries(parseCookie(request.get('Cookie') ?? '')).filter(([name]) =>
    name.startsWith(PREFIX),
  );
  const known = ours.slice(-MOST_COOKIES).map(async ([name, token = '']) => {
    const guest = await findGuest(store, token);
    return guest && name === PREFIX + guest.id ? [{ name, token }] : [];
  });
  return (await Promise.all(known)).flat();
}

/**
 * Keeps a guest's token in a cookie too, because Safari erases what scripts store after seven days without a visit.
 * The cookie authorises nothing: it only gives the token back to the server's own page, so no other site can act with it.
 */
export function tokenCookieRoutes(store: Store, callers: Callers): Router {
  return Router()
    .use((request, _response, next) => {
      if ((request.get('Sec-Fetch-Site') ?? 'same-origin') === 'same-origin') return next();
      throw new TidekeepError('forbidden', "The token's cookie is only for this server's own page");
    })
    .get('/token', async (request, response) => {
      response.json({ token: (await knownCookies(store, request)).at(-1)?.token });
    })
    .put('/token', async (request, response) => {
      const own = PREFIX + (await callers.requirePlayer(request)).id;
      // With no Path, a browser sends it only to this folder of routes, under whatever prefix a proxy gives them.
      const secure = request.secure || request.get('Origin')?.startsWith('https:');
      const set = (name: string, value: string, maxAge: number) =>
        response.append(
          'Set-Cookie',
          stringifySetCookie({ name, value, maxAge, secure, httpOnly: true, sameSite: 'strict' }),
        );
      for (const { name } of await knownCookies(store, request)) if (name !== own) set(name, '', 0);
      // A token of the developer's own accounts is theirs to keep.
      if (!callers.identify) set(own, bearerToken(request) as string, LIFETIME_SECONDS);
      response.status(204).end();
    });
}
