// A tiny game for testing the host, through the built package. Every purchase leaves a receipt, so a lost or
// doubled command shows. Variables give it other versions and rules.
import { existsSync } from 'node:fs';
import { schema, t } from '@colyseus/schema';
import { z } from 'zod';
import { defineGame, randomInt, refuse, syncMap } from '../../dist/server/index.js';

const { LEDGER_VERSION = '1', LEDGER_RULES = '1', LEDGER_STRIDE = '1', LEDGER_MENDED } = process.env;

const Walker = schema({ name: t.string(), x: t.int32(), held: t.int8() }, 'Walker');
const Note = schema({ text: t.string() }, 'Note');
const View = schema(
  { tick: t.uint32(), luck: t.uint32(), receipts: t.uint32(), players: t.map(Walker), notes: t.map(Note) },
  'LedgerView',
);

const find = (world, id) => world.players.find((player) => player.id === id);

export const ledger = defineGame({
  id: 'ledger',
  maxPlayers: 4,
  allow: { export: true, import: true, seed: true },
  migrations: Array.from({ length: Number(LEDGER_VERSION) - 1 }, () => (world) => world),
  rulesVersion: Number(LEDGER_RULES),
  world: z.strictObject({
    tick: z.int(),
    rng: z.int(),
    luck: z.int(),
    curse: z.enum(['none', 'throw', 'hang']),
    cursedFrom: z.int(),
    receipts: z.array(z.string()),
    players: z.array(z.strictObject({ id: z.string(), name: z.string(), x: z.int(), held: z.int() })),
    notes: z.array(z.strictObject({ id: z.int(), text: z.string() })),
  }),
  options: z.strictObject({ notes: z.int().default(0), noteLength: z.int().default(20) }),
  scenarios: ['quiet'],
  create: ({ seed, options }) => ({
    tick: 0,
    rng: seed,
    luck: 0,
    curse: 'none',
    cursedFrom: 0,
    receipts: [],
    players: [],
    notes: Array.from({ length: options.notes }, (_, id) => ({
      id,
      text: `${id}`.padEnd(options.noteLength, '.'),
    })),
  }),
  join(world, { id, name }) {
    if (!find(world, id)) world.players.push({ id, name, x: 0, held: 0 });
  },
  leave(world, id) {
    find(world, id).held = 0;
  },
  commands: {
    hold: z.int().min(-1).max(1),
    buy: z
      .string()
      .max(40)
      .refine((receipt) => receipt !== 'throws' || JSON.parse('{')),
    receipts: z.undefined(),
    mark: z.string(),
    rewrite: z.string().length(1),
    shuffle: z.undefined(),
    curse: z.enum(['throw', 'hang']),
    explode: z.undefined(),
    spoil: z.undefined(),
  },
  handlers: {
    hold(world, held, { character }) {
      find(world, character).held = held;
    },
    buy(world, receipt, { emit }) {
      if (receipt === 'too dear') return refuse('no_gold', 'Not enough gold');
      world.receipts.push(receipt);
      emit({ bought: receipt });
      return { tick: world.tick };
    },
    receipts: (world) => [...world.receipts],
    mark: (_world, name, { checkpoint }) => checkpoint(name),
    rewrite(world, letter) {
      for (const note of world.notes) note.text = letter.repeat(note.text.length);
    },
    shuffle(world) {
      const id = world.notes.at(-1).id + 1;
      world.notes = [...world.notes.slice(2), { id, text: 'new' }];
    },
    curse(world, curse) {
      Object.assign(world, { curse, cursedFrom: world.tick + 3 });
    },
    explode(world) {
      world.receipts.push('half done');
      throw new Error('The command exploded');
    },
    spoil(world) {
      world.players[0].x = Number.NaN;
    },
  },
  step(world) {
    world.luck = randomInt(world, 0, 1e9);
    for (const player of world.players) player.x += player.held * Number(LEDGER_STRIDE);
    if (world.curse === 'none' || world.tick < world.cursedFrom || existsSync(LEDGER_MENDED ?? '')) return;
    if (world.curse === 'throw') throw new Error('The world is cursed');
    console.log('hanging');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  },
  view: View,
  project(world, view) {
    Object.assign(view, { tick: world.tick, luck: world.luck, receipts: world.receipts.length });
    syncMap(view.players, world.players, Walker, (shown, { name, x, held }) =>
      Object.assign(shown, { name, x, held }),
    );
    syncMap(view.notes, world.notes, Note, (shown, { text }) => Object.assign(shown, { text }));
  },
  summary: ({ receipts }) => ({ receipts: receipts.length }),
});
