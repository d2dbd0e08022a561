// Which of a client's fields are the room's own. It imports nothing, so that reading a save does not load Colyseus.

/** What a transport puts on a client. Any other field is the room's own. */
const TRANSPORT_FIELDS = new Set(['id', 'ref', 'state', 'reconnectionToken', 'readyState', '~messages']);

export const isClientPrototype = (prototype: object): boolean =>
  'enqueueRaw' in prototype && 'sendBytes' in prototype;

/** `sessionId`, and whatever the room has put on it: `auth`, `userData`, `view` or a field of its own. */
export const savedKeysOf = (client: object): string[] =>
  Object.keys(client).filter((key) => key[0] !== '_' && !TRANSPORT_FIELDS.has(key));
