import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { limits } from '../../shared/protocol/limits.ts';
import {
  button,
  expectTicking,
  heading,
  joinAs,
  openAsOwner,
  playAsOwner,
  press,
  topDialog,
} from '../support/app-page.ts';
import { scratchFolder } from '../support/processes.ts';
import { guest, serve } from '../support/serve.ts';

const cardNames = (page) => page.getByRole('article').getByRole('heading').allTextContents();
const card = (page, name) => page.getByRole('article', { name, exact: true });
const historyRow = (page, name) =>
  page.getByRole('listitem').filter({ has: page.getByText(name, { exact: true }) });

async function download(page, format, folder) {
  const [file] = await Promise.all([page.waitForEvent('download'), press(page, format.title)]);
  const path = join(folder, file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

async function pick(page, label, path) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, 'Import', label)]);
  await chooser.setFiles(path);
}

/** A drag from the desktop, as the browser itself sees one. */
async function drop(page, path) {
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await devtools.send('Input.dispatchDragEvent', { type, x: 200, y: 200, data });
  }
}

function writeFolder(files) {
  const folder = scratchFolder();
  for (const [path, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  return folder;
}

test('the list shows worlds newest first, and renames, deletes and leaves them', async () => {
  const { page, server, owner } = await openAsOwner();
  const theirs = await (await guest(server.url, 'Ben')).createWorld({ game: 'island', name: 'Theirs' });
  await owner.reserveSeat(theirs.id, theirs.invite);
  await press(page, 'Saved worlds');
  await expect.poll(() => cardNames(page)).toEqual(['Theirs', 'First']);
  const facts = await card(page, 'Theirs').textContent();
  for (const fact of [/Day 1/, /Crystal/, /Today/, /0\ss/, /Ben.* and .*Ada/]) expect(facts).toMatch(fact);
  const countColours = (canvas) =>
    new Set(
      new Uint32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer),
    ).size;
  await expect.poll(() => card(page, 'Theirs').locator('canvas').evaluate(countColours)).toBeGreaterThan(4);

  await press(page, 'Rename');
  await page.getByLabel('World name').fill('Renamed');
  await page.keyboard.press('Enter');
  await expect.poll(() => cardNames(page)).toEqual(['Theirs', 'Renamed']);
  await press(page, 'Delete', 'Cancel');
  expect(await owner.listWorlds()).toHaveLength(2);
  await press(page, 'Delete', 'Delete for good', 'Leave', 'Leave for good');
  await heading(page, 'No worlds yet');
  expect(await owner.listWorlds()).toEqual([]);
});

test('a rollback says what it takes back and can be undone, and a named save can be deleted', async () => {
  const { page, server, owner, world } = await playAsOwner();
  const ben = await joinAs(await guest(server.url, 'Ben'), world);
  await ben.pause();
  const early = ben.view.tick;
  await press(page, 'Menu', 'Named save');
  await page.getByLabel('Name', { exact: true }).fill('Early');
  await press(page, 'Save');
  await page.getByText('Saved to the history').waitFor();
  await ben.resume();
  await expect.poll(() => ben.view.tick).toBeGreaterThan(early + 25);
  await ben.pause();
  const late = ben.view.tick;

  await press(page, 'History', 'Saves');
  await button(historyRow(page, 'Early'), 'Roll back').click();
  expect(await topDialog(page).textContent()).toMatch(/loses .* \d+\ss of play/);
  await press(page, 'Roll back');
  await expect.poll(() => ben.view.tick).toBe(early);
  await button(page, 'Undo').click();
  await expect.poll(() => ben.view.tick).toBe(late);

  await button(historyRow(page, 'Early'), 'Delete').click();
  await press(page, 'Delete');
  await historyRow(page, 'Early').waitFor({ state: 'detached' });
  expect((await owner.history(world.id)).map(({ kind }) => kind)).not.toContain('named');
  await press(page, 'Close', 'Back', 'Resume');
  await expectTicking(ben);
});

test('an export comes back as a file, a zip or a folder, picked or dropped, with its notes shown', async () => {
  const { page, owner } = await openAsOwner({ allowErrors: /status of 422/ });
  const island = await owner.createWorld({ game: 'island', name: 'Île' });
  const { formats } = (await owner.server()).games.find(({ id }) => id === 'island');
  await press(page, 'Saved worlds');
  await button(card(page, 'Île'), 'Export').click();
  const paths = {};
  for (const format of formats) {
    paths[format.id] = await download(page, format, scratchFolder());
    const { notes, fileName } = await owner.exportWorld(island.id, format.id);
    await page.getByText(fileName).waitFor();
    expect(await topDialog(page).getByRole('listitem').allTextContents()).toEqual(notes);
  }
  await press(page, 'Close');
  const folder = writeFolder(unzipSync(readFileSync(paths.atlantis)));
  const { notes } = await owner.importWorld(readFileSync(paths.atlantis));
  expect(notes).not.toEqual([]);

  for (const [bring, expectedNotes] of [
    [() => pick(page, 'Choose a file or zip', paths.tide), []],
    [() => drop(page, paths.json), []],
    [() => pick(page, 'Choose a file or zip', paths.atlantis), notes],
    [() => pick(page, 'Choose a folder', folder), notes],
    [() => drop(page, folder), notes],
  ]) {
    await bring();
    await heading(page, 'Imported');
    expect(await topDialog(page).getByRole('listitem').allTextContents()).toEqual(expectedNotes);
    await press(page, 'Later');
  }

  const crowd = Object.fromEntries(
    Array.from({ length: limits.filesPerSave + 1 }, (_, index) => [index, '']),
  );
  for (const [path, cause] of [
    [join(writeFolder({ 'cut.tide': readFileSync(paths.tide).subarray(0, 99) }), 'cut.tide'), /cut/],
    [writeFolder({ huge: new Uint8Array(limits.importBytes + 1) }), /larger than/],
    [writeFolder(crowd), /more than \d+ files/],
    [writeFolder({}), /empty/],
  ]) {
    await drop(page, path);
    expect(await page.getByRole('alert').textContent()).toMatch(cause);
    await press(page, 'Close');
  }
  const islands = (await owner.listWorlds()).filter(({ game }) => game === 'island');
  expect(islands).toHaveLength(7);
  for (const { summary } of islands) expect(summary.counts).toEqual(island.summary.counts);
});

test('Undo stays in sight in a long history and after it is closed, and a save that is needed has no Delete', async () => {
  const { page, owner, world } = await openAsOwner();
  const session = await joinAs(owner, world);
  await session.pause();
  for (let count = 1; count <= 12; count++) await session.save(`Save ${count}`);
  await press(page, 'Saved worlds', 'History', 'Saves');
  await button(historyRow(page, 'Save 1'), 'Delete').waitFor();
  expect(await button(historyRow(page, 'Save 12'), 'Delete').count()).toBe(0);
  await button(historyRow(page, 'Save 1'), 'Roll back').click();
  await press(page, 'Roll back');
  await historyRow(page, 'Before the rollback to Save 1').waitFor();
  const isOnTop = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  expect(await page.locator('.dialog-body').evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(100);
  await expect.poll(() => button(page, 'Undo').evaluate(isOnTop)).toBe(true);
  await press(page, 'Close', 'Saves', 'Undo');
  await expect.poll(async () => (await owner.history(world.id))[0].name).toMatch(/^Back to .* of play/);
});

test('an import whose answers are lost says that it does not know, and a second try makes no twin', async () => {
  const { page, owner, world } = await openAsOwner({ allowErrors: /ERR_FAILED/ });
  const folder = writeFolder({ 'first.tide': (await owner.exportWorld(world.id)).bytes });
  await page.route('**/worlds/import*', async (route) => {
    await route.fetch();
    await route.abort();
  });
  await drop(page, folder);
  await page.getByText('The world may have been made').waitFor();
  await page.unrouteAll();
  await press(page, 'Close');
  await drop(page, folder);
  await heading(page, 'Imported');
  expect(await owner.listWorlds()).toHaveLength(2);
});

test('the page offers no export or import where the games close them', async () => {
  const games = pathToFileURL('dist/server/games/index.js');
  const code = `import { games } from '${games}'; export default games.map((game) => ({ ...game, allow: {} }));`;
  const server = await serve({
    env: { TIDEKEEP_GAMES: join(writeFolder({ 'closed.mjs': code }), 'closed.mjs') },
  });
  const { page } = await openAsOwner({ server });
  const offers = () => page.getByText(/export|import|drop its file/i).count();
  await press(page, 'Saved worlds', 'Delete');
  await button(page, 'Delete for good').waitFor();
  expect(await offers()).toBe(0);
  await press(page, 'Cancel', 'Continue', 'Menu');
  await heading(page, 'Menu');
  expect(await offers()).toBe(0);
});
