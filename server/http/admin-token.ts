import { unescape as percentDecode } from 'node:querystring';
import type { Request } from 'express';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { ADMIN_HEADER } from '../../shared/protocol/http.ts';
import { hashSecret, matchesHash } from '../storage/ids.ts';

/** A header can hold only Latin-1, so a secret may come percent-encoded. */
export function isSecret(given: string, secret: string): boolean {
  const expected = hashSecret(secret.trim().normalize());
  return [given, percentDecode(given)].some((text) => matchesHash(text.trim().normalize(), expected));
}

/** With no token, nobody is the admin. */
export class AdminToken {
  readonly #token: string | undefined;

  constructor(token: string | undefined) {
    this.#token = token?.trim();
  }

  is(given: string | undefined): boolean {
    return !!given && !!this.#token && isSecret(given, this.#token);
  }

  isIn(request: Request): boolean {
    return this.is(request.get(ADMIN_HEADER));
  }

  /** `bearer` is what the caller sent as a bearer token, where the admin token may come that way too. */
  require(request: Request, bearer?: string): void {
    if (this.isIn(request)) return;
    if (!this.#token) throw new TidekeepError('forbidden', 'This server has no admin token');
    const verdict =
      request.get(ADMIN_HEADER) || bearer
        ? 'Wrong token: this needs the admin token that the server was started with'
        : `That needs the admin token in ${ADMIN_HEADER}`;
    throw new TidekeepError('forbidden', verdict);
  }
}
