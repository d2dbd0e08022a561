import { writevSync } from 'node:fs';
import { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import { wrap } from './wrap.ts';

const NO_DESCRIPTOR = -1;

/** Only plain TCP can be written to directly. Windows gives its sockets no descriptor. */
const descriptorOf = (stream: Socket): number =>
  (stream.constructor === Socket ? Reflect.get(stream, '_handle')?.fd : undefined) ?? NO_DESCRIPTOR;

let due: SocketWriter[] = [];

function flushAll(): void {
  const writers = due;
  due = [];
  for (const writer of writers) writer.flush();
}

/**
 * Holds a socket's frames until the work in hand is done. A client's patch, events and answers then leave in one system
 * call, and the calls of all rooms come together rather than each evicting the next room from the CPU's cache.
 *
 * Writing beside `ws` is safe because, without compression, it writes each of its own frames whole and at once.
 */
export class SocketWriter {
  readonly #descriptor: number;
  #frames: Buffer[] | undefined;
  /** No frame may follow a closing, which `ws` sends through `close` whichever end began it. */
  #hasClosed = false;

  constructor(
    socket: Pick<WebSocket, 'close'>,
    private readonly stream: Socket,
  ) {
    this.#descriptor = descriptorOf(stream);
    wrap(socket, 'close', (close, ...args) => {
      this.flush();
      this.#hasClosed = true;
      close(...args);
    });
  }

  write(frame: Buffer): void {
    if (this.#hasClosed) return;
    if (this.#frames) return void this.#frames.push(frame);
    this.#frames = [frame];
    if (due.push(this) === 1) process.nextTick(flushAll);
  }

  flush(): void {
    const frames = this.#frames;
    this.#frames = undefined;
    // Once a stream is destroyed, its descriptor may be that of another socket, or of a file.
    if (!frames || !this.stream.writable) return;
    const byteCount = frames.reduce((sum, { length }) => sum + length, 0);
    const written = this.#writeDirectly(frames);
    if (written < byteCount) this.stream.write(Buffer.concat(frames).subarray(written));
  }

  /**
   * Returns how many bytes the kernel took, which is nearly always all. Going through the stream for each patch would
   * add a twentieth to all that a room costs. The stream's `bytesWritten` leaves these bytes out.
   */
  #writeDirectly(frames: Buffer[]): number {
    const { writableLength, writableCorked } = this.stream;
    if (this.#descriptor === NO_DESCRIPTOR || writableLength > 0 || writableCorked > 0) return 0;
    try {
      return writevSync(this.#descriptor, frames);
    } catch {
      // The socket is full or broken. The stream waits for the one, and reports the other.
      return 0;
    }
  }
}
