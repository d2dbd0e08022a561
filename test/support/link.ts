import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

/** A loopback TCP proxy to a local port, which a test can make misbehave. It ends with the test. */
export async function startLink(targetPort) {
  const healthy = { isCut: false, swallows: false, delayMs: 0, bytesPerSecond: Infinity, stalled: undefined };
  let state = healthy;
  let currentPort = targetPort;
  const sockets = new Set();
  /** Connections with a hole in their stream, which nothing can mend. */
  const holed = new Set();

  let endStall = () => {};

  async function trickle(bytes, to) {
    for (let rest = bytes; rest.length > 0 && !to.destroyed; ) {
      const part = rest.subarray(0, state.bytesPerSecond / 50);
      rest = rest.subarray(part.length);
      to.write(part);
      if (state.bytesPerSecond < Infinity) await sleep((1000 * part.length) / state.bytesPerSecond);
    }
  }

  function forward(from, to, isReply) {
    let sent = Promise.resolve();
    const inOrder = (action) => {
      const due = state.delayMs > 0 && sleep(state.delayMs);
      sent = Promise.all([sent, due, state.stalled]).then(action);
    };
    sockets.add(from);
    from.on('data', (bytes) => {
      if (!isReply) link.onRequest(bytes);
      if (isReply && state.swallows) {
        link.swallowedBytes += bytes.length;
        holed.add(from).add(to);
      } else inOrder(() => (isReply ? trickle(bytes, to) : to.write(bytes)));
    });
    from.on('error', () => {});
    from.on('close', () => {
      sockets.delete(from);
      inOrder(() => to.end());
    });
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (state.isCut) return client.destroy();
    const target = connect({ host: '127.0.0.1', port: currentPort, noDelay: true });
    forward(client, target, false);
    forward(target, client, true);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const link = {
    port: server.address().port,
    swallowedBytes: 0,
    /** Hears what is sent to the target, before any delay. */
    onRequest: (_bytes) => {},
    /** Drops every connection, and each new one. */
    cut() {
      state = { ...state, isCut: true };
      for (const socket of sockets) socket.destroy();
    },
    /** Holds back what passes, in each direction. */
    delay(delayMs) {
      state = { ...state, delayMs };
    },
    /** Slows what comes back, and buffers the rest without limit. */
    throttle(bytesPerSecond) {
      state = { ...state, bytesPerSecond };
    },
    /** Connections stay open, but nothing passes either way, not even their closing, until `restore`. */
    stall() {
      const stalled = new Promise((resolve) => {
        endStall = resolve;
      });
      state = { ...state, stalled };
    },
    /** Requests still arrive and connections stay open, but nothing comes back. */
    swallowReplies() {
      state = { ...state, swallows: true };
    },
    /** New connections lead to another port, as after a change in DNS. Open ones stay as they are. */
    repoint(port) {
      currentPort = port;
    },
    /** Nothing more passes on the connections that are open now. New ones work. */
    silenceOpenConnections() {
      for (const socket of sockets) socket.removeAllListeners('data');
    },
    /** Undoes all of the above, and drops the connections that lost a reply. */
    restore() {
      state = healthy;
      endStall();
      for (const socket of holed) socket.destroy();
      holed.clear();
    },
  };
  onTestFinished(() => {
    link.cut();
    server.close();
  });
  return link;
}
