// Games of turns for testing seats and permissions. Their commands do directly what real rules would decide.
import { z } from 'zod';
import { defineGame, mirror } from '../../dist/server/index.js';

const Guest = z.strictObject({ id: z.string(), name: z.string() });
const Shown = z.strictObject({ tick: z.int(), said: z.int(), guests: z.array(Guest) });

const lounge = (id, more) =>
  defineGame({
    id,
    open: true,
    tickRate: 0,
    maxPlayers: 3,
    allow: { export: true },
    world: Shown.extend({ closeAt: z.int(), secrets: z.record(z.string(), z.string()) }),
    options: z.strictObject({
      closeAt: z.int().default(0),
      house: z.record(z.string(), z.string()).default({}),
    }),
    create: ({ options }) => ({ tick: 0, said: 0, guests: [], secrets: {}, closeAt: options.closeAt }),
    join(world, guest, { setOpen }) {
      if (!world.guests.some(({ id }) => id === guest.id)) world.guests.push(guest);
      if (world.guests.length === world.closeAt) setOpen(false);
    },
    commands: {
      say: z.undefined(),
      keep: z.string(),
      whisper: z.strictObject({ to: z.string(), text: z.string() }),
      setOpen: z.boolean(),
      free: z.string(),
      end: z.undefined(),
    },
    handlers: {
      say(world, _input, { emit }) {
        emit('said');
        return ++world.said;
      },
      keep(world, secret, { character }) {
        world.secrets[character] = secret;
      },
      whisper: (_world, { to, text }, { emit }) => emit(text, { to }),
      setOpen: (_world, open, { setOpen }) => setOpen(open),
      free(world, character, { freeSeat, emit }) {
        world.guests = world.guests.filter(({ id }) => id !== character);
        delete world.secrets[character];
        emit('goodbye', { to: character });
        freeSeat(character);
        return 'freed';
      },
      end: (_world, _input, { end }) => end(),
    },
    mine: {
      schema: z.strictObject({ secret: z.string() }),
      of: (world, character) => ({ secret: world.secrets[character] ?? '' }),
    },
    summary: ({ said }) => ({ said }),
    ...mirror(Shown),
    ...more,
  });

export const games = [
  lounge('lounge'),
  lounge('brief', { keepEndedMs: 500 }),
  lounge('fleeting', { offerEmptyMs: 1000 }),
  lounge('swept', {
    keepEmptyMs: 1000,
    commands: { wait: z.undefined() },
    handlers: { wait: (_world, _input, { setAlarm }) => setAlarm('later', 3_600_000) },
    alarms: { later() {} },
  }),
  lounge('faulty', {
    commands: { wait: z.undefined() },
    handlers: { wait: (_world, _input, { setAlarm }) => setAlarm('soon', 500) },
    alarms: {
      soon() {
        throw new Error('The alarm is faulty');
      },
    },
  }),
  lounge('lenient', {
    permissions: ({ open }) =>
      open
        ? { pause: 'members', rollback: 'members', remove: 'members', watch: 'members' }
        : { pause: 'owner', rollback: 'nobody', invite: 'owner', delete: 'nobody', watch: 'anyone' },
  }),
  lounge('private', { open: false }),
];
