import type { Room } from '@colyseus/sdk';
import { messageOf } from '../protocol/errors.ts';
import type { Refusal } from '../protocol/room.ts';

/** The room said no, or was gone before it answered (`disconnected`). A command is never sent twice. */
export class RequestError extends Error implements Refusal {
  override readonly name = 'RequestError';

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Resolves to the room's answer, or rejects with a `RequestError`. */
export async function askRoom<Answer>(room: Room, type: string, input?: unknown): Promise<Answer> {
  try {
    return await room.request(type, input);
  } catch (error) {
    const { name, reason } = error as { name?: string; reason?: Refusal };
    if (name === 'no_handler') throw new RequestError('bad_request', `The game has no command "${type}"`);
    throw new RequestError(reason?.code ?? 'disconnected', reason?.message ?? messageOf(error));
  }
}
