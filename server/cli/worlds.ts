import type { Command } from 'commander';
import { inviteLink } from '../../shared/protocol/invite-link.ts';
import { DAY_MS } from '../../shared/protocol/time.ts';
import { offerPlace } from '../accounts/members.ts';
import { pruneGuests } from '../accounts/players.ts';
import {
  changeWorld,
  createWorld,
  describeRevision,
  describeWorld,
  draftImport,
  listWorlds,
} from '../accounts/worlds.ts';
import { rollBack } from '../core/rollback.ts';
import type { Game } from '../define-game/define-game.ts';
import { rollbackKindOf } from '../define-game/rollback-kind.ts';
import { roomRollback } from '../saved-room/rollback-kind.ts';
import { importRoomSave, isRoomSave } from '../saved-room/room-save.ts';
import { UnknownGameError } from '../saves/open-save.ts';
import { readSaveFiles } from '../saves/read-path.ts';
import { reportDamage, skippingDamage } from '../storage/damage.ts';
import { deleteRevision, listSaves, missingWorld, requireWorld } from '../storage/history.ts';
import { newId, newSecret } from '../storage/ids.ts';
import type { Store, StoredWorld } from '../storage/store.ts';
import { DamageReport } from './damage-report.ts';
import { exportWorld } from './export-world.ts';
import { httpUrl, setting, storeOption, wholeNumber, withStore } from './options.ts';
import { printNotes } from './printable.ts';
import { historyColumns, printJson, printRows, timeOf } from './table.ts';

const urlOption = () =>
  setting('--url <url>', 'where the page is opened').default('http://localhost:2567').argParser(httpUrl);

const readable = (store: Store) => skippingDamage(store, new DamageReport().add);

function printWorlds(worlds: readonly StoredWorld[], json?: boolean): void {
  // A listing gets pasted around, and an invite is a key.
  const rows = worlds.map(describeWorld).map(({ invite, preview, ...world }) => world);
  printRows(rows, json, {
    ID: ({ id }) => id,
    GAME: ({ game }) => game,
    STATE: ({ live, parked }) => (parked ? 'parked' : live ? 'live' : 'saved'),
    TICK: ({ tick }) => tick,
    MEMBERS: ({ members }) => members.length,
    SAVED: ({ savedAt }) => timeOf(savedAt),
    NAME: ({ name }) => name,
  });
}

async function printHistory(store: Store, id: string, json?: boolean): Promise<void> {
  const damage = new DamageReport();
  // The saves of a world whose record is damaged can still be listed, and exported.
  await requireWorld(store, id).catch(reportDamage(damage.add));
  printRows((await listSaves(store, id, damage.add)).map(describeRevision).reverse(), json, historyColumns);
}

async function ownerLink(store: Store, id: string, url: string) {
  const invite = newSecret();
  await changeWorld(store, id, (record) => offerPlace(record, record.ownerId, invite));
  return { invite, link: inviteLink(url, id, invite) };
}

interface ImportOptions {
  store: string;
  url: string;
  saveId?: string;
  json?: boolean;
}

async function importWorld(
  games: readonly Game[],
  path: string,
  { store, url, saveId, json }: ImportOptions,
) {
  const files = await readSaveFiles(path);
  const asGame = async (open: Store) => {
    const { world, notes } = await draftImport(games, files);
    // Nobody holds a token for this owner: the link hands the place on.
    const owner = { id: newId(), name: world.imported[0]?.name ?? 'Owner', unlimited: false };
    const { id } = (await createWorld(open, world, owner)).record;
    return { id, ...(await ownerLink(open, id, url)), notes };
  };
  const asGameOrRoom = (open: Store) =>
    asGame(open).catch(async (error) => {
      if (!(error instanceof UnknownGameError && isRoomSave(error.header))) throw error;
      return importRoomSave(open, error.header, await error.readBody(), saveId);
    });
  const made = await withStore(store, asGameOrRoom, { mustExist: false });
  if (json) return printJson(made);
  if ('saveId' in made) return console.log(made.id);
  printNotes(made.notes);
  console.log(`${made.id}\n${made.link}`);
}

async function prune(store: Store, idleDays: number, dryRun?: boolean): Promise<StoredWorld[]> {
  const cutoff = Date.now() - idleDays * DAY_MS;
  const isIdle = (world?: StoredWorld) => !!world && !world.owner && world.head.savedAt < cutoff;
  const idle = (await listWorlds(store)).filter(isIdle);
  if (dryRun) return idle;
  const deleted: StoredWorld[] = [];
  for (const world of idle) {
    // Someone may have come back since the list was made.
    if (!isIdle(await store.getWorld(world.record.id))) continue;
    await store.deleteWorld(world.record.id);
    deleted.push(world);
  }
  const guests = await pruneGuests(store, cutoff);
  if (guests > 0) console.error(`Guests deleted for being in no world: ${guests}`);
  return deleted;
}

async function deleteAnyRevision(store: Store, id: string, revision: number): Promise<void> {
  await requireWorld(store, id);
  const isListed = (await store.listRevisions(id)).some((info) => info.revision === revision);
  const isDamaged = !isListed && (await store.readRevision(id, revision)) !== undefined;
  await (isDamaged ? store.prune(id, { revisions: [revision] }) : deleteRevision(store, id, revision));
}

export function addWorlds(program: Command, games: readonly Game[]): void {
  const worlds = program
    .command('worlds')
    .description('manage the worlds of a store, also while it is served');
  const add = (usage: string, description: string) =>
    worlds.command(usage).description(description).addOption(storeOption());

  add('list', 'list every world')
    .option('--json', 'print JSON')
    .action(({ store, json }) =>
      withStore(store, async (open) => printWorlds(await listWorlds(readable(open)), json)),
    );

  add('history <id>', "list a world's revisions, newest first")
    .option('--json', 'print JSON')
    .action((id, { store, json }) => withStore(store, (open) => printHistory(open, id, json)));

  add('export <id> [out]', 'write the latest stored tick to a file (default: ID.tide)')
    .option('--revision <number>', 'write this revision instead', wholeNumber(1))
    .option('--format <id>', 'the format, where the extension does not say')
    .option('--force', 'replace what is there')
    .action(async (id, out = `${id}.tide`, { store, ...options }) => {
      await withStore(store, (open) => exportWorld(open, games, id, out, options));
      console.log(out);
    });

  add('import <path>', "make a world from a save, and print its id and a one-use owner's link")
    .addOption(urlOption())
    .option('--save-id <text>', "for a SavedRoom's save: a saveId other than its own")
    .option('--json', 'print JSON')
    .action((path, options) => importWorld(games, path, options));

  add('rollback <id>', 'go back to a revision; the present is saved first')
    .argument('<revision>', 'a number from "worlds history"', wholeNumber(1))
    .action((id, revision, { store }) =>
      withStore(store, async (open) => {
        const { record } = await requireWorld(open, id);
        const game = games.find((each) => each.id === record.game);
        const kind = isRoomSave(record) ? roomRollback : rollbackKindOf(game);
        const made = await rollBack(open, kind, id, revision);
        console.log(`Revision ${made.revision} is now the newest, at tick ${made.tick}`);
      }),
    );

  add('delete <id>', 'delete a world and its history for good').action((id, { store }) =>
    withStore(store, async (open) => {
      if (!(await open.deleteWorld(id))) throw missingWorld();
      console.log(`Deleted ${id}`);
    }),
  );

  add('delete-revision <id>', 'delete one revision for good, also a damaged one')
    .argument('<revision>', 'a number from "worlds history"', wholeNumber(1))
    .action((id, revision, { store }) =>
      withStore(store, async (open) => {
        await deleteAnyRevision(open, id, revision);
        console.log(`Deleted revision ${revision} of ${id}`);
      }),
    );

  add('link <id>', "print a one-use link that makes whoever opens it the world's owner")
    .addOption(urlOption())
    .action((id, { store, url }) =>
      withStore(store, async (open) => {
        await requireWorld(open, id);
        console.log((await ownerLink(open, id, url)).link);
      }),
    );

  add('prune', 'delete the worlds that nobody has played for a time, and guests as old who are in none')
    .requiredOption('--idle-days <number>', 'days since the last save', wholeNumber(1))
    .option('--dry-run', 'only list them')
    .option('--json', 'print JSON')
    .action(({ store, idleDays, dryRun, json }) =>
      withStore(store, async (open) => printWorlds(await prune(readable(open), idleDays, dryRun), json)),
    );
}
