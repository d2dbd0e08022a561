export const TICK_MS = 50;
export const TICKS_PER_SECOND = 1000 / TICK_MS;
export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const secondsToTicks = (seconds: number): number => Math.round(seconds * TICKS_PER_SECOND);

/** How long a process keeps its worlds after its last heartbeat. */
export const LEASE_MS = 2000;
/** The same once Redis has seen its connection close, as a killed process's does. It leaves time to dial again. */
export const DISCONNECTED_LEASE_MS = 500;
/** Often enough that a stall of a second and a half costs no lease. */
export const HEARTBEAT_MS = 250;
/** A room that has no patch to send says so this often. */
export const PULSE_MS = 500;
/** The same for a world that does not tick. Proxies commonly close a socket that is silent for a minute. */
export const IDLE_PULSE_MS = 15_000;
/** A client or a room that hears nothing for this long takes the link between them for dead. */
export const SILENCE_MS = 2000;
