import type { Socket } from 'node:net';

/**
 * For a socket that is on its way to another process. Until this process has closed its copy, it would otherwise read
 * and lose bytes that the client sends to the other. `pause` does not help, since a paused stream still fills its buffer.
 */
export function stopReading(socket: Socket): void {
  socket.on('error', () => {});
  Reflect.get(socket, '_handle')?.readStop();
}
