import { inGame, press } from './app-page.ts';
import { openPage } from './browser.ts';
import { guest, serve } from './serve.ts';

/** Imports the test kit's run, and opens it in Ada's browser as its first character. `urlOf` can put a link between. */
export async function playRun(run, { urlOf = ({ url }) => url, settings, ...pageOptions } = {}) {
  const server = await serve();
  const owner = await guest(server.url, 'Ada');
  const world = await owner.importWorld(await run.save());
  const url = await urlOf(server);
  const identity = { name: 'tidekeep.identity', value: JSON.stringify({ tokens: [owner.token] }) };
  const page = await openPage(`${url}/#/play/${world.id}`, {
    storageState: { cookies: [], origins: [{ origin: url, localStorage: [identity] }] },
    settings: { reducedMotion: true, ...settings },
    ...pageOptions,
  });
  if (run.world.players.length > 1) {
    await page.getByRole('radio').first().check();
    await press(page, 'Play');
  }
  await inGame(page);
  const stored = async () =>
    JSON.parse(Buffer.from((await owner.exportWorld(world.id, 'json')).bytes).toString()).world;
  return { server, owner, world, page, stored };
}
