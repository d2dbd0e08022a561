import { expect, test } from 'vitest';
import { inviteLink } from '../../client/net/index.ts';
import { joinAs, press } from '../support/app-page.ts';
import { openPage } from '../support/browser.ts';
import { QUICK } from '../support/island-page.ts';
import { guest, serve } from '../support/serve.ts';

/** Runs in the page. The key goes down before the game's first frame, and does not repeat. */
function pressOnceShown(key) {
  const code = `Key${key.toUpperCase()}`;
  new MutationObserver((_, observer) => {
    if (!document.querySelector('.game canvas')) return;
    observer.disconnect();
    document.body.dispatchEvent(new KeyboardEvent('keydown', { key, code, bubbles: true }));
  }).observe(document.body, { childList: true, subtree: true });
}

test.each([
  ['arcade', 'w', ({ view }) => view.players.get('p2')?.moveSequence > 0],
  ['island', 'w', ({ view }) => view.players.get('p2')?.seq > 0],
  ['arcade', 'p', ({ status }) => status.paused],
])('the %s hears the key %s from the moment that it is shown', async (game, key, wasHeard) => {
  const server = await serve();
  const owner = await guest(server.url);
  const world = await owner.createWorld({ game });
  const friend = await joinAs(owner, world);
  const page = await openPage(inviteLink(server.url, world.id, world.invite), QUICK);
  await page.evaluate(pressOnceShown, key);
  await press(page, 'Play');
  await expect.poll(() => wasHeard(friend)).toBe(true);
});
