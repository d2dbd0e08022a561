import { z } from 'zod';
import type { Migration } from '../storage/migrations.ts';
import type { Store } from '../storage/store.ts';
import { validate } from '../storage/validate.ts';
import type { Class } from './graph/classes.ts';

export interface SavingOptions {
  /** A folder, a Redis URL, or an open store, which is then yours to close. */
  store: string | Store;
  allowUnsafeRedis?: boolean;
  /** The room's own fields to save beside `state`. */
  fields?: readonly string[];
  /** Fields of the room, and unsynced fields of its schemas, that are meant to be lost. */
  unsaved?: readonly string[];
  /** The classes that saved fields hold, other than those that the state can. */
  classes?: readonly Class[];
  /** The first takes version 1 to 2. Each gets and returns `{ state, ...fields, savedClock }` as plain data. */
  migrations?: readonly Migration[];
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
    fields: list(z.string()),
    unsaved: list(z.string()),
    classes: list(z.custom<Class>(isFunction, 'must be a class')),
    migrations: list(z.custom<Migration>(isFunction, 'must be a function')),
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
