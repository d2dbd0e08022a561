import { decode } from '@colyseus/schema';
import { Protocol, type Room } from '@colyseus/sdk';
import { messageOf, type TidekeepError } from '../protocol/errors.ts';
import { limits } from '../protocol/limits.ts';
import { checkMessage } from '../protocol/packed-scan.ts';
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

function checkCommand(frame: Uint8Array): void {
  const [code] = frame;
  if (code !== Protocol.ROOM_DATA && code !== Protocol.ROOM_REQUEST) return;
  if (frame.length > limits.messageBytes) {
    const sizes = `it takes ${frame.length} bytes, and the limit is ${limits.messageBytes}`;
    throw new RequestError('too_large', `The message is too large: ${sizes}`);
  }
  const at = { offset: 1 };
  if (code === Protocol.ROOM_REQUEST) decode.number(frame, at);
  decode.string(frame, at);
  try {
    if (at.offset < frame.length) checkMessage(frame.subarray(at.offset));
  } catch (error) {
    throw new RequestError((error as TidekeepError).code, messageOf(error));
  }
}

/** The server closes a socket that sends more than a message may hold, so such a command throws here instead. */
export function checkCommandsTo({ connection }: Room): void {
  const send = connection.send.bind(connection);
  connection.send = (frame) => {
    checkCommand(frame);
    send(frame);
  };
}

/** Resolves to the room's answer, or rejects with a `RequestError`. */
export async function askRoom<Answer>(room: Room, type: string, input?: unknown): Promise<Answer> {
  try {
    return await room.request(type, input);
  } catch (error) {
    if (error instanceof RequestError) throw error;
    const { name, reason } = error as { name?: string; reason?: Refusal };
    if (name === 'no_handler') throw new RequestError('bad_request', `The game has no command "${type}"`);
    throw new RequestError(reason?.code ?? 'disconnected', reason?.message ?? messageOf(error));
  }
}
