import { expect, test } from 'vitest';
import { heading, inGame, openAsOwner, press } from '../support/app-page.ts';

/** Runs in the page. Each sound is made to loop, so that only being stopped can end it. */
function listen() {
  window.heard = [];
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function () {
    const peak = this.buffer.getChannelData(0).reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
    const sound = { peak, ended: false };
    window.heard.push(sound);
    this.loop = true;
    this.addEventListener('ended', () => Object.assign(sound, { ended: true }));
    start.call(this);
  };
}

test('a world makes sound, which stops when the player leaves it', async () => {
  const { page } = await openAsOwner({ settings: { muted: false } });
  const sounding = () => page.evaluate(() => window.heard.filter(({ ended }) => !ended));
  await page.evaluate(listen);
  await press(page, 'Continue');
  await inGame(page);
  await expect.poll(sounding).not.toEqual([]);
  for (const { peak } of await sounding()) expect(peak).toBeGreaterThan(0.01);

  await press(page, 'Menu', 'Save and quit');
  await heading(page, 'Saved worlds');
  await expect.poll(sounding).toEqual([]);
});
