// A world's alarms are part of its state. The core's wake-up loads the world when the first of them is due.
import { z } from 'zod';
import { limits } from '../../shared/protocol/limits.ts';
import { DAY_MS } from '../../shared/protocol/time.ts';

const LONGEST_MS = limits.alarmDays * DAY_MS;

/** The host's own alarm, at which a world that has ended is deleted. No game's alarm can begin with `@`. */
export const DELETION = '@delete';

export const alarmsSchema = z
  .array(
    z.strictObject({
      name: z.string(),
      at: z.int().min(0),
      afterMs: z.int().min(0).max(LONGEST_MS),
      firstAt: z.number().optional(),
    }),
  )
  .min(1)
  .max(limits.alarmsPerGame);

/** `at` is in milliseconds since 1970. `afterMs` is what it was set for, so that it can be started again. */
export type Alarm = z.infer<typeof alarmsSchema>[number];

/** The soonest first, and among equals the first that was set. It is left out while there are none. */
interface WithAlarms {
  alarms?: Alarm[];
}

export function clearAlarm(state: WithAlarms, name: string): void {
  state.alarms = state.alarms?.filter((alarm) => alarm.name !== name);
  if (!state.alarms?.length) delete state.alarms;
}

/** `firstAt` is when an alarm that is being started again was first due. Its effects keep their keys by that. */
export function setAlarm(
  state: WithAlarms,
  name: string,
  delayMs: number,
  now: number,
  firstAt?: number,
): void {
  if (typeof delayMs !== 'number' || !(delayMs >= 0 && delayMs <= LONGEST_MS))
    throw new Error(
      `The alarm "${name}" is set for ${delayMs}. Give it milliseconds, from 0 to ${limits.alarmDays} days`,
    );
  clearAlarm(state, name);
  const afterMs = Math.ceil(delayMs);
  state.alarms = [
    ...(state.alarms ?? []),
    { name, at: now + afterMs, afterMs, ...(firstAt !== undefined && { firstAt }) },
  ].sort((a, b) => a.at - b.at);
}

export const dueAlarms = ({ alarms = [] }: WithAlarms, now: number): Alarm[] =>
  alarms.filter(({ at }) => at <= now);
