import { type Command, Option } from 'commander';
import { ConsoleApi } from '../../shared/net/console-api.ts';
import {
  type FromProcesses,
  MOST_ROWS,
  PAGE_ROWS,
  type Page,
  type Reach,
  worldOrders,
} from '../../shared/protocol/console.ts';
import { playerWarnings, reachOf, silenceOf, worldWarnings } from '../../shared/protocol/console-wording.ts';
import { confirm } from './confirm.ts';
import * as show from './console-tables.ts';
import { httpUrl, setting, wholeNumber } from './options.ts';
import { printable, printNotes } from './printable.ts';
import { printJson } from './table.ts';

// biome-ignore lint/suspicious/noExplicitAny: each command has arguments and options of its own
type Run = (api: ConsoleApi, ...args: any[]) => Promise<unknown>;

const say = (text: string) => console.log(printable(text));

/** What was asked of every process has failed if one did not answer. */
function checkSilence({ silent }: FromProcesses): void {
  if (silent.length === 0) return;
  printNotes([silenceOf(silent)]);
  process.exitCode = 1;
}

function report(done: string, reach: Reach, how: 'closed' | 'told' = 'closed'): void {
  say(`${done}. ${reachOf(reach, how)}`);
  checkSilence(reach);
}

const print = <Answer>(answer: Answer, json: boolean | undefined, asText: (answer: Answer) => void) =>
  json ? printJson(answer) : asText(answer);

function noteNextPage({ next }: Page<unknown>): void {
  if (next !== undefined) printNotes([`There are more. Narrow the search, or add --cursor ${next}`]);
}

function commandsOf(parent: Command) {
  const add = (usage: string, description: string, run: Run) =>
    parent
      .command(usage)
      .description(description)
      .addOption(
        setting('--url <url>', 'the server, or where its console is mounted')
          .default('http://127.0.0.1:2567')
          .argParser(httpUrl),
      )
      .addOption(setting('--admin-token <token>', "the server's admin token").makeOptionMandatory())
      .action(async function (this: Command) {
        const { url, adminToken, ...options } = this.opts();
        await run(new ConsoleApi(url, adminToken), ...this.processedArgs, options);
      });
  const read: typeof add = (...args) => add(...args).option('--json', 'print JSON');
  const list: typeof add = (...args) =>
    read(...args).option('--limit <number>', 'how many rows', wholeNumber(1, MOST_ROWS), PAGE_ROWS);
  const paged: typeof add = (...args) =>
    list(...args).option('--cursor <text>', 'go on from an earlier page');
  const asking: typeof add = (...args) => add(...args).option('-y, --yes', 'do not ask first');
  return { add, read, list, paged, asking };
}

type Commands = ReturnType<typeof commandsOf>;

function addWorldCommands({ add, read, list, paged, asking }: Commands): void {
  const ask = async (
    api: ConsoleApi,
    action: keyof typeof worldWarnings,
    verb: string,
    id: string,
    yes?: boolean,
  ) => {
    // With --yes the world is not read, so that one whose record is damaged can be deleted.
    if (yes) return;
    const world = await api.world(id);
    await confirm(`${verb} "${world.name}"? ${worldWarnings[action](world)}`);
  };

  list(
    'live [search]',
    'list the running worlds and SavedRooms of every process',
    async (api, search, { json, ...query }) => {
      const live = await api.liveWorlds({ search, ...query });
      print(live, json, show.liveWorlds);
      if (live.total > live.worlds.length) printNotes([`These are the first of ${live.total}`]);
      checkSilence(live);
    },
  ).addOption(new Option('--sort <order>', 'the highest first').choices(worldOrders).default('cost'));

  paged(
    'worlds [search]',
    'find stored worlds by id, name, game or member',
    async (api, search, { json, ...query }) => {
      const page = await api.storedWorlds({ search, ...query });
      print(page, json, ({ rows }) => show.storedWorlds(rows));
      noteNextPage(page);
    },
  ).option('--parked', 'only parked ones');

  read('world <id>', "show a world's figures, members and history", async (api, id, { json }) =>
    print(await api.world(id), json, show.world),
  );

  read(
    'state <id> [path...]',
    "show one level of a world's state",
    async (api, id, path, { json, offset }) => {
      const level = await api.state(id, { path, offset });
      print(level, json, show.state);
      const end = offset + level.entries.length;
      if (end < level.size) printNotes([`There are ${level.size}. For the next, add --offset ${end}`]);
    },
  ).option('--offset <number>', 'skip this many entries', wholeNumber(0), 0);

  asking('park <id>', 'stop a world, and keep everyone out of it', async (api, id, { reason, yes }) => {
    await ask(api, 'park', 'Park', id, yes);
    await api.park(id, reason);
    say(`Parked ${id}`);
  }).option('--reason <text>', 'what its players are told');

  add('unpark <id>', 'let a parked world be played again', async (api, id) => {
    await api.unpark(id);
    say(`Unparked ${id}`);
  });

  add(
    'move <id> [process]',
    'move a running world, by default to the least loaded process',
    async (api, id, to) => say(`Moved ${id} to ${(await api.move(id, to)).processId}`),
  );

  asking('close <id>', "disconnect a world's players, and end its room", async (api, id, { yes }) => {
    await ask(api, 'close', 'Close', id, yes);
    await api.close(id);
    say(`Closed ${id}`);
  });

  asking(
    'rollback <id>',
    'go back to a revision; the present is saved first',
    async (api, id, revision, { yes }) => {
      await ask(api, 'rollback', `Go back to revision ${revision} of`, id, yes);
      const made = await api.rollBack(id, revision);
      say(`Revision ${made.revision} is now the newest, at tick ${made.tick}`);
    },
  ).argument('<revision>', 'a number from "console world"', wholeNumber(1));

  asking('delete <id>', 'delete a world and its history for good', async (api, id, { yes }) => {
    await ask(api, 'delete', 'Delete', id, yes);
    await api.delete(id);
    say(`Deleted ${id}`);
  });
}

function addPlayerCommands({ add, read, paged, asking }: Commands): void {
  const ask = async (
    api: ConsoleApi,
    action: keyof typeof playerWarnings,
    verb: string,
    id: string,
    yes?: boolean,
  ) => {
    if (yes) return;
    const player = await api.player(id);
    await confirm(`${verb} "${player.name}"? ${playerWarnings[action](player)}`);
  };

  paged(
    'players [search]',
    'find players by id, name or account',
    async (api, search, { json, ...query }) => {
      const page = await api.players({ search, ...query });
      print(page, json, ({ rows }) => show.players(rows));
      noteNextPage(page);
    },
  ).option('--banned', 'only banned ones');

  const ofOnePlayer = [
    read('player <id>', 'show a player and their worlds', async (api, id, { json }) => {
      const player = await api.player(id);
      print(player, json, show.player);
      checkSilence(player);
    }),
    asking('kick <id>', 'disconnect a player', async (api, id, { yes }) => {
      await ask(api, 'kick', 'Kick', id, yes);
      report(`Kicked ${id}`, await api.kick(id));
    }),
    asking('ban <id>', 'disconnect a player, and keep them out', async (api, id, { reason, yes }) => {
      await ask(api, 'ban', 'Ban', id, yes);
      report(`Banned ${id}`, await api.ban(id, reason));
    }).option('--reason <text>', 'what they are told'),
    add('unban <id>', 'lift a ban', async (api, id) => {
      await api.unban(id);
      say(`Lifted the ban of ${id}`);
    }),
    asking('revoke <id>', "refuse a player's token for good", async (api, id, { yes }) => {
      await ask(api, 'revoke', 'Revoke the token of', id, yes);
      report(`Revoked the token of ${id}`, await api.revoke(id));
    }),
  ];
  // A player's id can begin with a dash.
  for (const command of ofOnePlayer) command.allowUnknownOption();
}

function addServerCommands({ add, read }: Commands): void {
  add('announce <message>', 'tell everyone who is in a world', async (api, message) =>
    report('Announced', await api.announce(message), 'told'),
  );
  read('processes', 'list the processes on the store', async (api, { json }) =>
    print(await api.ops(), json, show.processes),
  );
  add(
    'drain <process>',
    "move a process's worlds to the others, and give it no new ones",
    async (api, id) => {
      await api.drain(id, true);
      say(`Draining ${id}`);
    },
  );
  add('undrain <process>', 'let a drained process take worlds again', async (api, id) => {
    await api.drain(id, false);
    say(`${id} takes worlds again`);
  });
  read('log', "list the operator's latest actions", async (api, { json }) =>
    print(await api.actions(), json, show.actions),
  );
}

export function addConsole(program: Command): void {
  const commands = commandsOf(
    program.command('console').description("see and manage a running server's worlds and players"),
  );
  addWorldCommands(commands);
  addPlayerCommands(commands);
  addServerCommands(commands);
}
