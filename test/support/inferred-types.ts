// Never run. The install test type-checks it in a user's project, where a type that had become `any` fails it.
import { defineGame, mirror, refuse, SavedRoom } from 'tidekeep';
import type { SessionOf, TidekeepClient } from 'tidekeep/client';
import { Refused, runGame } from 'tidekeep/testing';
import { z } from 'zod';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function is<Expected>(): <Actual>(
  actual: Actual,
  ...same: Same<Actual, Expected> extends true ? [] : [never]
) => void;

const World = z.strictObject({
  tick: z.int(),
  phase: z.enum(['day', 'night']).default('day'),
  secret: z.int(),
  units: z.array(z.strictObject({ id: z.string(), target: z.string().nullable() })),
});

const game = defineGame({
  id: 'typed',
  world: World,
  ...mirror(World.omit({ secret: true })),
  options: z.strictObject({ size: z.int().default(3) }),
  events: z.strictObject({ won: z.string() }),
  cache: (world) => ({ count: world.units.length }),
  create({ options }) {
    is<number>()(options.size);
    return { tick: 0, phase: 'day', secret: 1, units: [] };
  },
  join(world, _character, { cache }) {
    is<'day' | 'night'>()(world.phase);
    is<number>()(cache.count);
  },
  commands: { bid: z.strictObject({ gold: z.int().default(1) }), pass: z.undefined() },
  handlers: {
    bid(_world, { gold }, { cache, emit }) {
      is<number>()(gold + cache.count);
      // @ts-expect-error: not an event
      emit({ lost: 'p1' });
      return gold > 9 ? refuse('too_much') : { price: gold };
    },
    pass() {},
  },
  step: (_world, { emit }) => emit({ won: 'p1' }),
});

export async function play(client: TidekeepClient) {
  const session: SessionOf<typeof game> = await client.join<typeof game>('id');
  is<{ price: number }>()(await session.request('bid', {}));
  is<string | undefined>()(session.view.units.get('p1')?.target);
  session.on('events', (events) => is<{ won: string }[]>()(events));
  // @ts-expect-error: not shown
  session.view.secret;
  // @ts-expect-error: no such command
  session.send('fold');
  // @ts-expect-error: not its input
  session.send('bid', { gold: 'all' });
  const answer = runGame(game).request('p1', 'bid', {});
  if (!(answer instanceof Refused)) is<number>()(answer.price);
}

export const least = defineGame({
  id: 'least',
  world: z.object({ tick: z.int(), phase: z.enum(['day', 'night']), at: z.tuple([z.int(), z.int()]) }),
  ...mirror(z.object({ tick: z.int() })),
  create: () => ({ tick: 0, phase: 'day', at: [0, 0] }),
  join() {},
});

// @ts-expect-error: it must name a store
export class Nowhere extends SavedRoom {}

const Board = z.object({
  tick: z.int(),
  grid: z.array(z.array(z.int())),
  seats: z.array(z.string().nullable()),
  corner: z.tuple([z.int(), z.int()]),
  bid: z.tuple([z.string(), z.int()]),
  things: z.array(
    z.discriminatedUnion('kind', [
      z.object({ id: z.int(), kind: z.literal('boat'), x: z.number() }),
      z.object({ id: z.int(), kind: z.literal('gull'), name: z.string() }),
    ]),
  ),
});

const board = defineGame({
  id: 'board',
  world: Board,
  ...mirror(Board, { smooth: { x: 0.1 } }),
  mine: { schema: z.object({ hand: z.array(z.int()) }), of: (world) => ({ hand: world.corner }) },
  create: () => ({ tick: 0, grid: [], seats: [], corner: [0, 0], bid: ['', 0], things: [] }),
  join() {},
});

export function look(session: SessionOf<typeof board>) {
  const { grid, seats, corner, bid, things } = session.view;
  is<number[]>()([...grid[0].value]);
  is<string | undefined>()(seats[0]?.value);
  is<number>()(corner.length + bid._1);
  const thing = things.get('1');
  if (thing?.kind === 'boat') is<number>()(session.smooth(thing).x);
  is<number[]>()([...session.mine.hand]);
  is<number[]>()([...runGame(board).mine('p1').hand]);
}

export async function lookBack(client: TidekeepClient) {
  const replay = await client.watch<typeof board>('id', { tick: 1 });
  is<number>()(replay.view.corner.length + replay.playback.tick);
  is<number[]>()([...(replay.mine?.hand ?? [])]);
  await replay.seek(replay.playback);
  // @ts-expect-error: a replay takes no command
  replay.send('move');
}
