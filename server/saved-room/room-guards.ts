// Closes those of Colyseus's dangerous defaults that belong to one room. Nothing here is shared with other rooms.
import { CloseCode, logger, type Room } from '@colyseus/core';
import { checkFrame } from '../colyseus/check-frame.ts';
import { fitFullState, sendPendingPatch, wrapStep } from '../colyseus/room.ts';

export function guardRoom(room: Room): void {
  // Colyseus decodes a frame's type outside its own guards, so a malformed one would stop the process.
  wrapStep(room, 'receive', (receive, client, frame) => {
    try {
      // The transport bounds a frame's bytes, and a stock room bounds nothing else.
      checkFrame(frame, Number.POSITIVE_INFINITY);
      receive(client, frame);
    } catch (error) {
      logger.warn(`${room.constructor.name}: closed ${client.sessionId} for a malformed message`);
      logger.debug(error);
      room.kickClient(client.sessionId, CloseCode.WITH_ERROR);
    }
  });
  wrapStep(room, 'sendFullState', (send, client) => {
    sendPendingPatch(room, client);
    fitFullState(room);
    send(client);
  });
}
