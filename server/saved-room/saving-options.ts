import { z } from 'zod';
import type { Class } from '../colyseus/schema.ts';
import type { EffectHandlers } from '../core/effects.ts';
import type { Migration } from '../storage/migrations.ts';
import type { Store } from '../storage/store.ts';
import { validate } from '../storage/validate.ts';

export interface SavingOptions {
  /** A folder, a Redis URL, or an open store, which is then yours to close. */
  store: string | Store;
  allowUnsafeRedis?: boolean;
  /** How many of the store's replicas must have each commit. By default, all that keep up. */
  replicas?: number;
  /** Saves only these of the room's own fields beside `state`. By default all are saved. */
  fields?: readonly string[];
  /** Fields that are meant to be lost: of the room or of any schema by their name, or as `Class.field`. */
  unsaved?: readonly string[];
  /** Fields, named in the same way, whose changes alone are stored only once a second, such as positions. */
  deferred?: readonly string[];
  /** Classes that the room comes to hold, other than the state's and those that it holds after `onCreate`. */
  classes?: readonly Class[];
  /** The first takes version 1 to 2. Each gets and returns `{ state, ...fields, savedClock }` as plain data. */
  migrations?: readonly Migration[];
  /** What `this.effect` calls, by name. Any process may call one, also after the room has ended. */
  effects?: EffectHandlers;
  autosaveSeconds?: number;
  /** How long a resumed room keeps the places of those who were in it, before it runs `onLeave` for them. */
  returnSeconds?: number;
}

const list = <Item>(item: z.ZodType<Item>) => z.array(item).default([]);
const isFunction = (value: unknown) => typeof value === 'function';
const DAY_SECONDS = 86_400;

const savingSchema = z.strictObject(
  {
    store: z.custom<string | Store>(
      (value) => typeof value === 'string' || isFunction((value as Store | undefined)?.putRevision),
      'must be a folder, a Redis URL or an open store',
    ),
    allowUnsafeRedis: z.boolean().optional(),
    replicas: z.int().min(0).optional(),
    fields: z.array(z.string()).optional(),
    deferred: list(z.string()),
    unsaved: list(z.string()),
    classes: list(z.custom<Class>(isFunction, 'must be a class')),
    migrations: list(z.custom<Migration>(isFunction, 'must be a function')),
    effects: z
      .record(z.string(), z.custom<EffectHandlers[string]>(isFunction, 'must be a function'))
      .optional(),
    autosaveSeconds: z.number().positive().max(DAY_SECONDS).default(30),
    returnSeconds: z.number().min(0).default(60),
  },
  {
    error: ({ input }) =>
      input === undefined ? "is missing. Add `saving = { store: './data' }`" : undefined,
  },
);

export type Saving = z.infer<typeof savingSchema>;

export const readSaving = (options: unknown, roomClass: string): Saving =>
  validate(savingSchema, options, 'internal', `${roomClass}.saving`);
