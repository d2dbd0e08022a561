import { pathToFileURL } from 'node:url';
import { TidekeepClient } from '../../shared/net/client.ts';
import { messageOf } from '../../shared/protocol/errors.ts';
import { type Game, requireGame } from '../define-game/define-game.ts';
import { gamesIn } from '../define-game/game-modules.ts';
import { GameTable } from './game-table.ts';
import { inLanes } from './lanes.ts';
import type { Driver, GamePlan } from './plan.ts';
import type { Tally } from './tally.ts';

const WORLD_NAME = 'Load test';

export async function findGame({ game, gamesModule }: GamePlan): Promise<Game> {
  const games = await gamesIn(pathToFileURL(gamesModule).href);
  const found = requireGame(
    games.filter(({ bot }) => bot),
    game,
  );
  if (found.tickRate > 0) return found;
  throw new Error(`${game} has a tickRate of 0, and a load test measures how well ticks keep their pace`);
}

/** The same few guests play in every room, because a guest is the one thing that no route removes. */
async function makeGuests({ url, adminToken, players }: GamePlan): Promise<TidekeepClient[]> {
  const clients = Array.from({ length: players }, () => new TidekeepClient({ url, adminToken }));
  await Promise.all(clients.map((client, place) => client.createPlayer(`Bot ${place + 1}`)));
  return clients;
}

/** Makes worlds on a Tidekeep server and plays them. */
export async function gameDriver(plan: GamePlan, tally: Tally): Promise<Driver> {
  const game = await findGame(plan);
  const clients = await makeGuests(plan);
  const [owner] = clients as [TidekeepClient];
  const tables = new Map<string, GameTable>();
  const worldIds = new Map<number, string>();
  const creating: Promise<unknown>[] = [];

  async function remove(id: string): Promise<void> {
    const deleteWorld = () => owner.deleteWorld(id);
    await (tables.get(id)?.end(deleteWorld) ?? deleteWorld());
  }

  return {
    async open(index) {
      const seed = (plan.seed + index) | 0;
      const created = owner.createWorld({ game: game.id, name: WORLD_NAME, scenario: plan.scenario, seed });
      creating.push(created);
      const world = await created;
      const table = new GameTable({ game, world, clients, seed, tally, meter: tally.meter(index) });
      tables.set(world.id, table);
      worldIds.set(index, world.id);
      await table.enter();
      if (plan.cycleSeconds > 0) void table.cycle(plan.cycleSeconds);
    },
    async save(index) {
      if (plan.cycleSeconds === 0) await tables.get(worldIds.get(index) ?? '')?.save();
    },
    async close() {
      await Promise.allSettled(creating);
      try {
        // The server's list also has a world whose answer was lost.
        await inLanes(await owner.listWorlds(), ({ id }) => remove(id));
      } catch (cause) {
        throw new Error(`Worlds named "${WORLD_NAME}" may be left on the server: ${messageOf(cause)}`);
      }
    },
  };
}
