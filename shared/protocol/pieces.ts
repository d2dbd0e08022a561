// A page hears nothing of a WebSocket message until all of it has come, so on a slow link a large view would
// look like a dead room. A client that asks for it gets large messages as several small ones instead.

/** The query parameter with which a socket asks for pieces. */
export const PIECES_PARAMETER = 'pieces';

/** A link that carries this much in two seconds, which is 33 kbit/s, is seen to be alive from both ends. */
export const PIECE_BYTES = 8192;

/** A piece's first byte. Colyseus's own codes begin at 10. */
export const pieceCodes = { more: 1, last: 2 } as const;

/** Returns a function that takes each message as it arrives, and gives back a whole one when there is one. */
export function joinPieces(): (message: Uint8Array) => Uint8Array | undefined {
  let pieces: Uint8Array[] = [];
  return (message) => {
    const [code] = message;
    if (code !== pieceCodes.more && code !== pieceCodes.last) return message;
    pieces.push(message.subarray(1));
    if (code === pieceCodes.more) return undefined;
    const whole = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
    let offset = 0;
    for (const piece of pieces) {
      whole.set(piece, offset);
      offset += piece.length;
    }
    pieces = [];
    return whole;
  };
}
