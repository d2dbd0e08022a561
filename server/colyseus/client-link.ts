import type { Socket } from 'node:net';
import { type Client, ClientState, Protocol } from '@colyseus/core';
import type { WebSocket } from 'ws';
import { limits } from '../../shared/protocol/limits.ts';
import { PIECE_BYTES } from '../../shared/protocol/pieces.ts';
import { PULSE_MS, SILENCE_MS } from '../../shared/protocol/time.ts';
import { checkFrame } from './check-frame.ts';
import { upgradeOf } from './socket-transport.ts';
import { SocketWriter } from './socket-writer.ts';
import { type FramedMessage, framed, pingFrame } from './websocket-frames.ts';

/** A client answers nothing while it decodes its first view, and a slow one gets through this much in a millisecond. */
const DECODED_BYTES_PER_MS = 1000;

/** Reading a pong costs as much as reading a command, so a client is checked only on every second pulse. */
const PING_MS = 2 * PULSE_MS;

/** A ping holds two numbers of this size: how much had been written before it, and when. Its pong repeats them. */
const NUMBER_BYTES = 6;

/**
 * The server's end of one client's socket. It sends a ping every second and after every few kilobytes, also
 * within a large message. A browser answers pings without the page's timers, and only once it has read all that
 * came before, so the pongs show that a client is there and how far behind it is, whatever buffers lie between.
 */
export class ClientLink {
  readonly stream: Socket;
  readonly #socket: WebSocket;
  readonly #writer: SocketWriter;
  readonly #wantsPieces: boolean;
  /** Time is counted in pulses, so that a stall of the server is not taken for a client's silence. */
  #nowMs = 0;
  #uncheckedMs = 0;
  readonly #heard = { bytes: 0, atMs: 0 };
  #writtenBytes = 0;
  #bytesSincePing = 0;
  #unansweredPings = 0;
  #bytesPerPing = PIECE_BYTES;
  readonly #lastCheck = { writtenBytes: 0, bytesInIt: 0 };
  /** The last check's ping is waiting to leave with the next message, which saves a system call. */
  #isPingDue = false;
  /** What the last pong said. */
  readonly #received = { bytes: 0, sentAtMs: 0 };
  #view = { bytes: 0, endsAt: 0 };
  #largestMessageBytes = 0;

  /** The caller replaces the client's `raw` with one that uses `prepare`. `onAbuse` is called for a flood or a malformed frame. */
  constructor(
    readonly client: Client,
    onAbuse: () => void,
  ) {
    this.#socket = client.ref as WebSocket;
    const { stream, wantsPieces } = upgradeOf(this.#socket);
    this.stream = stream;
    this.#writer = new SocketWriter(this.#socket, stream);
    this.#wantsPieces = wantsPieces;
    this.#guardFrames(onAbuse);
    // The transport pings every socket each 3 s and counts the misses. Our own pings do that, and less often in an idle world.
    this.#socket.ping = () => void Object.assign(this.#socket, { pingCount: 0 });
  }

  /** Copies a message, and returns a function that sends it. `sent` is called once a close would no longer overtake it. */
  prepare(bytes: Uint8Array, sent?: () => void): () => void {
    const message = framed(bytes);
    // The SDK reads its admission itself, before our client can listen for pieces.
    const asPieces = this.#wantsPieces && this.client.state === ClientState.JOINED;
    return () => {
      this.send(message, asPieces);
      if (sent) process.nextTick(sent);
    };
  }

  send(message: FramedMessage, asPieces = this.#wantsPieces): void {
    const { length } = message;
    if (length <= PIECE_BYTES) this.#write(message.frame);
    else for (const frame of message.smallFrames(asPieces)) this.#write(frame);
    if (length > this.#largestMessageBytes) this.#largestMessageBytes = length;
    if (message.code === Protocol.ROOM_STATE) this.#view = { bytes: length, endsAt: this.#writtenBytes };
  }

  /** Call this on every pulse. False means that the client has gone silent, or would do better with a fresh view. */
  pulse(sincePulseMs = PULSE_MS): boolean {
    this.#uncheckedMs += sincePulseMs;
    if (this.#uncheckedMs < PING_MS) return true;
    const elapsedMs = this.#uncheckedMs;
    this.#uncheckedMs = 0;
    const { bytesRead } = this.stream;
    if (bytesRead > this.#heard.bytes) this.#heard.atMs = this.#nowMs;
    this.#heard.bytes = bytesRead;
    this.#nowMs += elapsedMs;
    // A client has nothing to answer between pings, so a longer wait between them is not held against it.
    const graceMs = elapsedMs - PULSE_MS;
    if (this.#isSilent(graceMs) || this.#isTooFarBehind(graceMs)) return false;
    const isBusy = this.#measureTraffic() && elapsedMs === PING_MS;
    if (isBusy && !this.#isPingDue) this.#isPingDue = true;
    else this.#ping();
    return true;
  }

  /**
   * A client that is sent some amount between any two checks has to read it in that time, or it falls behind anyway. So that
   * much needs no ping of its own. Returns whether anything was sent since the last check.
   */
  #measureTraffic(): boolean {
    const bytesInIt = this.#writtenBytes - this.#lastCheck.writtenBytes;
    this.#bytesPerPing = PIECE_BYTES + Math.min(bytesInIt, this.#lastCheck.bytesInIt);
    this.#lastCheck.writtenBytes = this.#writtenBytes;
    this.#lastCheck.bytesInIt = bytesInIt;
    return bytesInIt > 0;
  }

  get #isReceivingView(): boolean {
    return this.#received.bytes < this.#view.endsAt;
  }

  #isSilent(graceMs: number): boolean {
    const decodingMs = this.#isReceivingView ? this.#view.bytes / DECODED_BYTES_PER_MS : 0;
    return this.#nowMs - this.#heard.atMs > SILENCE_MS + decodingMs + graceMs;
  }

  /** One large message, such as the view, is not held against a client: joining again would only send as much. */
  #isTooFarBehind(graceMs: number): boolean {
    if (this.#socket.bufferedAmount > limits.unsentBytesPerClient + this.#largestMessageBytes) return true;
    return (
      !this.#isReceivingView &&
      this.#nowMs - this.#received.sentAtMs > limits.behindMs + graceMs &&
      this.#writtenBytes - this.#received.bytes > this.#largestMessageBytes
    );
  }

  #write(frame: Buffer): void {
    const isLongSincePing =
      this.#bytesSincePing > 0 && this.#bytesSincePing + frame.length > this.#bytesPerPing;
    if (this.#isPingDue || isLongSincePing) this.#ping();
    this.#writer.write(frame);
    this.#writtenBytes += frame.length;
    this.#bytesSincePing += frame.length;
  }

  #ping(): void {
    const payload = Buffer.allocUnsafe(2 * NUMBER_BYTES);
    payload.writeUIntBE(this.#writtenBytes, 0, NUMBER_BYTES);
    payload.writeUIntBE(this.#nowMs, NUMBER_BYTES, NUMBER_BYTES);
    this.#writer.write(pingFrame(payload));
    this.#bytesSincePing = 0;
    this.#isPingDue = false;
    this.#unansweredPings++;
  }

  /** False if the pong answers no ping of ours. */
  #takePong(payload: Buffer): boolean {
    if (this.#unansweredPings === 0 || payload.length !== 2 * NUMBER_BYTES) return false;
    this.#unansweredPings--;
    this.#received.bytes = payload.readUIntBE(0, NUMBER_BYTES);
    this.#received.sentAtMs = payload.readUIntBE(NUMBER_BYTES, NUMBER_BYTES);
    return true;
  }

  /**
   * Colyseus decodes a frame's type outside its own guards, and counts messages by the wall clock, so that
   * setting the date back would put every player out.
   */
  #guardFrames(onAbuse: () => void): void {
    const socket = this.#socket;
    const emit = socket.emit.bind(socket);
    let allowance: number = limits.messageBurst;
    let lastAt = performance.now();
    socket.emit = (event: string, ...args: unknown[]) => {
      if (event !== 'message' && event !== 'ping' && event !== 'pong') return emit(event, ...args);
      if (event === 'pong' && this.#takePong(args[0] as Buffer)) return emit(event, ...args);
      const now = performance.now();
      allowance =
        Math.min(limits.messageBurst, allowance + ((now - lastAt) * limits.messagesPerSecond) / 1000) - 1;
      lastAt = now;
      try {
        if (allowance >= 0) {
          if (event === 'message') checkFrame(args[0] as Buffer);
          return emit(event, ...args);
        }
      } catch {}
      onAbuse();
      return true;
    };
  }
}
