// Turns away the players whom the operator has banned, or whose token they have revoked.
import { ClientState } from '@colyseus/core';
import { WebSocket } from 'ws';
import { isStoreError, TidekeepError } from '../../../shared/protocol/errors.ts';
import type { RoomClient } from '../../colyseus/client.ts';
import type { Players } from './players.ts';

/** Rejects if a player may not come in. `auth` is what `onAuth` returned, and `token` what it was given. */
export type Admit = (id: string, auth: unknown, token: string | undefined) => Promise<void>;

/** By core. A process has one only if it has the operator's console, so no other reads the store for a join. */
export const admissions = new WeakMap<object, Admit>();

const gone = () => new TidekeepError('moving', 'The client has left');

export class Admission {
  readonly #tokens = new WeakMap<object, string | undefined>();
  readonly #ids = new WeakMap<object, string>();

  constructor(
    private readonly players: Players,
    private readonly core: object,
  ) {}

  /** Known from before `onJoin`, so that a ban also reaches a player who is on their way in. */
  idOf(client: RoomClient): string | undefined {
    return this.players.roster.seatOf(client)?.id ?? this.#ids.get(client);
  }

  /** For a new socket. Here and in `join`, it returns a promise only if there is something to wait for. */
  connect(
    client: RoomClient,
    token: string | undefined,
    reconnectionToken: unknown,
  ): Promise<void> | undefined {
    this.#tokens.set(client, token);
    const seat = this.players.roster.seatWithToken(reconnectionToken);
    if (seat?.id === undefined) return undefined;
    // Their seat was checked when they took it, and must not be lost to an outage of the store.
    return admissions
      .get(this.core)?.(seat.id, seat.client.auth, token)
      .catch((error) => isStoreError(error) || Promise.reject(error))
      .then(() => {
        if (client.readyState !== WebSocket.OPEN) throw gone();
      });
  }

  /** After `onAuth`, and before `onJoin`. */
  join(client: RoomClient): Promise<void> | undefined {
    const admit = admissions.get(this.core);
    const id = admit && this.players.room.playerIdOf(client);
    if (!admit || id === undefined) return undefined;
    this.#ids.set(client, id);
    return admit(id, client.auth, this.#tokens.get(client)).then(() => {
      if (client.state === ClientState.LEAVING) throw gone();
    });
  }
}
