import type { Moment } from '../protocol/http.ts';

/** The fields that name a moment, out of anything that has them, such as a `Playback` or a `Mark`. */
export const momentOf = ({ position, revision, tick }: Moment): Moment => ({
  ...(revision !== undefined && { revision }),
  ...(position !== undefined ? { position } : tick !== undefined && { tick }),
});
