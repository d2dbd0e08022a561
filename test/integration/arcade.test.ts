import { expect, onTestFinished, test } from 'vitest';
import { openSnapshot } from '../../server/define-game/snapshot.ts';
import { arcade } from '../../server/games/arcade/index.ts';
import { runGame } from '../../server/testing/index.ts';
import { datFixture } from '../support/arcade.ts';
import { emptyStore, guest, STORE_KINDS, serve } from '../support/serve.ts';

const storedState = async (client, id) =>
  (await openSnapshot(arcade, (await client.exportWorld(id)).bytes)).state;

test.each(STORE_KINDS)(
  'on %s, an imported level survives SIGKILL as if it had never stopped',
  async (kind) => {
    const server = await serve({ store: await emptyStore(kind) });
    const client = await guest(server.url, 'Mara');
    const { id } = await client.importWorld(datFixture('mid-level.dat'));
    const unbroken = runGame(arcade, { state: await storedState(client, id) });
    const session = await client.join(id);
    onTestFinished(() => session.leave());
    expect([session.status.paused, session.view.tick]).toEqual([true, 0]);
    await session.resume();
    await expect.poll(() => session.view.tick).toBeGreaterThan(30);
    await server.stop('SIGKILL');
    await expect.poll(() => session.link).toBe('rejoining');
    const seenTick = session.view.tick;
    session.leave();

    await serve({ store: server.store, port: server.port });
    const { world } = await storedState(client, id);
    expect(world.tick).toBeGreaterThanOrEqual(seenTick);
    unbroken.join('p1', 'Mara');
    unbroken.pause(false);
    unbroken.run(world.tick);
    const course = ({ players, ...rest }) =>
      JSON.parse(JSON.stringify({ ...rest, players: players.map(({ present, move, ...ship }) => ship) }));
    expect(course(world)).toEqual(course(unbroken.world));

    const again = await client.join(id);
    onTestFinished(() => again.leave());
    await expect.poll(() => again.view.tick).toBeGreaterThan(world.tick);
  },
);
