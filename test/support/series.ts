// How long a series of kills is. `npm run bench -- series` sets these for a long one.
export const KILLS = Number(process.env.TIDEKEEP_CHAOS_KILLS ?? 2);
export const SEED = Number(process.env.TIDEKEEP_CHAOS_SEED ?? 1);
export const SERIES_TIMEOUT_MS = 60_000 + KILLS * 20_000;
