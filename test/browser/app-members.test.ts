import { expect, test } from 'vitest';
import { inviteLink } from '../../client/net/index.ts';
import {
  button,
  heading,
  inGame,
  joinAs,
  openAsOwner,
  playAsOwner,
  press,
  readLink,
  topDialog,
} from '../support/app-page.ts';
import { LAN_NAME, openPage } from '../support/browser.ts';
import { guest, serve, tidekeep } from '../support/serve.ts';

const nameOnTitle = (page) => page.getByLabel('Your name').inputValue();
const memberRow = (page, name) => page.getByRole('dialog').getByRole('listitem').filter({ hasText: name });

test('an identity link carries a player over, and asks before it replaces another', async () => {
  const { page, server, owner } = await openAsOwner({ allowErrors: /status of 401/ });
  expect(page.url()).not.toContain(owner.token);
  await press(page, 'Settings', 'Use another browser');
  const adaLink = await readLink(page, 'Your private link');
  const ben = await guest(server.url, 'Ben');

  for (const [choice, name] of [
    ['Stay as I am', 'Ada'],
    ['Switch', 'Ben'],
  ]) {
    await page.goto(`${server.url}/#/identity/${ben.token}`);
    await heading(page, 'Switch to Ben?');
    await press(page, choice);
    await page.reload();
    expect(await nameOnTitle(page)).toBe(name);
  }

  await page.goto(adaLink.slice(0, -3));
  await heading(page, 'This link does not work here');
  await page.goto(adaLink);
  await press(page, 'Switch');
  await heading(page, 'First');
});

test('a token that the server does not know leads to a fresh start, and is kept', async () => {
  const { page, server } = await openAsOwner({ allowErrors: /status of 401/ });
  const { store, port } = server;
  await page.goto('about:blank');
  await server.stop();
  const onEmptyStore = await serve({ port });
  await page.goto(server.url);
  await page.getByText('does not know you any more').waitFor();
  await press(page, 'New world');
  await page.getByRole('radio', { name: /arcade/i }).check();
  await press(page, 'Start');
  await inGame(page);
  await page.goto('about:blank');

  await onEmptyStore.stop();
  await serve({ store, port });
  await page.goto(server.url);
  await heading(page, 'First');
});

test('`worlds link` lets the owner back in once, from empty storage on another origin', async () => {
  const server = await serve();
  const lost = await guest(server.url, 'Ada');
  const world = await lost.createWorld({ game: 'arcade' });
  const url = `http://${LAN_NAME}:${server.port}`;
  const link = (
    await tidekeep('worlds', 'link', world.id, '--store', server.store, '--url', url)
  ).stdout.trim();

  const page = await openPage(link);
  await page.getByLabel('Your name').fill('Ada again');
  await press(page, 'Play', 'Invite');
  expect(await page.getByRole('dialog').getByRole('listitem').allTextContents()).toEqual([
    expect.stringContaining('Ada again you, owner'),
  ]);
  await expect(lost.getWorld(world.id)).rejects.toMatchObject({ code: 'forbidden' });
  await expect(lost.join(world.id, link.split('/').at(-1))).rejects.toMatchObject({ code: 'forbidden' });
});

test('the owner replaces the invite, hands a character over, and removes a member', async () => {
  const { page, server, owner, world } = await playAsOwner();
  const ben = await joinAs(await guest(server.url, 'Ben'), world);
  await press(page, 'Invite', 'Replace the invite', 'Replace');
  await expect.poll(() => page.getByLabel('Invite link').inputValue()).not.toContain(world.invite);

  await button(memberRow(page, 'Ben'), 'Hand over').click();
  const invite = (await readLink(page, 'Handover link')).split('/').at(-1);
  await button(memberRow(page, 'Ben'), 'Hand over').click();
  expect(await readLink(page, 'Handover link')).toContain(invite);
  const heir = await joinAs(await guest(server.url, 'Heir'), { id: world.id, invite });
  expect(heir.character).toBe(ben.character);
  await expect.poll(() => ben.link).toBe('closed');

  await button(memberRow(page, 'Heir'), 'Remove').click();
  await press(page, 'Remove');
  await expect.poll(() => heir.closedBy?.code).toBe('removed');
  await memberRow(page, 'Heir').waitFor({ state: 'detached' });
  const now = await owner.getWorld(world.id);
  expect(await readLink(page, 'Invite link')).toBe(inviteLink(server.url, world.id, now.invite));
});

test('a removed member sees why, and their socket closes', async () => {
  const server = await serve();
  const owner = await guest(server.url, 'Ada');
  const world = await owner.createWorld({ game: 'arcade' });
  const page = await openPage(inviteLink(server.url, world.id, world.invite));
  const opening = page.waitForEvent('websocket');
  await press(page, 'Play');
  await inGame(page);
  const [, member] = (await owner.getWorld(world.id)).members;
  await owner.removeMember(world.id, member.playerId);
  await heading(page, 'You are no longer in this world');
  const socket = await opening;
  await expect.poll(() => socket.isClosed()).toBe(true);
});

test('names with markup, and in other scripts, stay text', async () => {
  const { page, server, owner, world } = await openAsOwner();
  const names = ['<img src=x id=injected>', 'مريم', '小龍 🐉'];
  const worldName = '<b id=injected>&amp; Ostrov Ёж';
  await owner.changeWorld(world.id, { name: worldName });
  for (const name of names) {
    const session = await joinAs(await guest(server.url, name), world);
    await session.pause();
    await session.save(name);
  }
  const expectText = async (scope, texts) => {
    for (const text of texts) await expect.poll(() => scope.textContent()).toContain(text);
    expect(await page.locator('#injected').count()).toBe(0);
  };
  await press(page, 'Saved worlds');
  await expectText(page.getByRole('article'), [worldName, ...names]);
  await press(page, 'History', 'Saves');
  await expectText(page.getByRole('dialog'), names);
  await expectText(page.getByRole('region', { name: 'Replay' }), names.slice(-1));
  await press(page, 'Close', 'Back', 'Members');
  await expectText(page.getByRole('dialog'), names);
  await press(page, 'Close');
  await press(page, 'Continue');
  await expectText(page.getByRole('list', { name: 'Who is back' }), names);
});

test('the key outlives the storage of scripts, and a name and colour from Settings follow the player', async () => {
  const { page, owner } = await openAsOwner({ settings: { colour: 0 } });
  await press(page, 'Settings');
  await topDialog(page).getByRole('radio', { name: 'Mint' }).check();
  await topDialog(page).getByLabel('Your name').fill('Adeline');
  await page.keyboard.press('Escape');
  await expect.poll(() => owner.me()).toMatchObject({ name: 'Adeline', colour: 3 });
  await expect.poll(() => page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Strict' }]);

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await heading(page, 'First');
  expect(await nameOnTitle(page)).toBe('Adeline');
  expect(await page.getByRole('radio', { name: 'Mint' }).isChecked()).toBe(true);
});

test("an importer chooses a character, and another member's handover link is refused", async () => {
  const { page, server, owner } = await openAsOwner({ allowErrors: /status of 409/ });
  const ben = await guest(server.url, 'Ben');
  const theirs = await ben.createWorld({ game: 'arcade', name: 'Reef' });
  await (await joinAs(ben, theirs)).pause();
  await joinAs(await guest(server.url, 'Cy'), theirs);
  const copy = await owner.importWorld((await ben.exportWorld(theirs.id)).bytes);
  await page.goto(`${server.url}/#/play/${copy.id}`);
  await heading(page, 'Who are you in Reef?');
  expect(await page.getByRole('radio', { checked: true }).count()).toBe(0);
  await page.getByRole('radio', { name: 'Cy' }).check();
  await press(page, 'Play');
  await inGame(page);
  expect((await owner.getWorld(copy.id)).members).toEqual([
    { playerId: owner.playerId, name: 'Ada', character: 'p2' },
  ]);

  await owner.reserveSeat(theirs.id, theirs.invite);
  await page.goto(inviteLink(server.url, theirs.id, (await ben.handOver(theirs.id, ben.playerId)).invite));
  await heading(page, 'This link is not for you');
  await page.getByText('the character of Ben').waitFor();
});
