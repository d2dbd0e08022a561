// What cannot be seen from outside a stock room's process. SIGHUP prints it, and starts the delays afresh.
const TIMED_ROOMS = 10;
const timed = new Map();
const delaysMs = [];
let storedBytes = 0;

process.on('SIGHUP', () => {
  const medianMs = delaysMs.sort((a, b) => a - b)[delaysMs.length >> 1];
  delaysMs.length = 0;
  console.log(`meters ${JSON.stringify({ storedBytes, patchDelayMs: medianMs })}`);
});

/** Times a patch from when Colyseus begins it until the socket of the room's first client is written to. */
export function timePatch(room) {
  const socket = room.clients[0]?.ref._socket;
  if (socket && !timed.has(room) && timed.size < TIMED_ROOMS) {
    const patch = { begunAt: undefined };
    const write = socket.write;
    socket.write = (...args) => {
      if (patch.begunAt) delaysMs.push(performance.now() - patch.begunAt);
      patch.begunAt = undefined;
      return write.apply(socket, args);
    };
    timed.set(room, patch);
  }
  if (timed.has(room)) timed.get(room).begunAt ??= performance.now();
}

/** Counts the bytes of journal and of snapshots that a store is given. */
export function countWrites(store) {
  const count = (method, bytesOf) => {
    const write = store[method].bind(store);
    store[method] = (...args) => {
      storedBytes += bytesOf(...args);
      return write(...args);
    };
  };
  count('commit', (writes) => writes.reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0));
  count('putRevision', (...args) => args.reduce((sum, arg) => sum + (arg?.bytes?.length ?? 0), 0));
  return store;
}
