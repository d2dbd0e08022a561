// What the server itself does with worlds: its own code's calls, and waking a world whose alarm is due.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { pack, unpack } from 'msgpackr';
import type { Logger } from 'pino';
import { z } from 'zod';
import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import type { WorldInfo } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { typedText } from '../../shared/protocol/text.ts';
import { outsidePlayer, type Player } from '../accounts/players.ts';
import { createWorldFor, describeWorld, draftWorld, worldName } from '../accounts/worlds.ts';
import { Calls } from '../core/calls.ts';
import { retryAt, TaskQueue } from '../core/task-queue.ts';
import { wakeTask } from '../core/wake-up.ts';
import { requireWorld } from '../storage/history.ts';
import { isId } from '../storage/ids.ts';
import type { Command } from '../storage/journal.ts';
import type { StoredWorld, Task } from '../storage/store.ts';
import { validate } from '../storage/validate.ts';
import { DELETION } from './alarms.ts';
import { Refused, requireGame } from './define-game.ts';
import type { Host } from './host.ts';
import { accountOf } from './live-world.ts';
import { loadWorld } from './load-world.ts';
import { serverCommand } from './server-command.ts';
import { createState } from './snapshot.ts';

const account = z.string().min(1);
const newWorldSchema = z.strictObject({
  game: z.string(),
  /** They get the characters p1, p2 and so on. A guest needs no name. */
  accounts: z.array(z.strictObject({ id: account, name: typedText(limits.playerNameLength).optional() })),
  /** One of the accounts. By default the world has no owner. */
  owner: account.optional(),
  name: worldName.optional(),
  options: z.unknown().optional(),
  seed: z.int().optional(),
  /** With an id of your own, a call that is made again finds the world that it made. */
  id: z.string().refine(isId, 'must be up to 64 letters, digits, hyphens and underscores').optional(),
});

export type NewServerWorld = z.input<typeof newWorldSchema>;

export interface WorldReading<World> {
  world: World;
  members: { character: string; account: string; name: string; present: boolean }[];
  paused: boolean;
  ended: boolean;
  /** When each waiting alarm is due, in milliseconds since 1970. */
  alarms: Record<string, number>;
}

export interface Worlds {
  create(world: NewServerWorld): Promise<Omit<WorldInfo, 'may'>>;
  /** The whole world at its last stored tick, secrets included. It changes nothing. */
  read<World = unknown>(worldId: string): Promise<WorldReading<World>>;
  /**
   * Runs one of the game's `serverCommands`, and resolves to its answer once that is stored. It rejects with the
   * handler's refusal, or with the code `moving` if the world's process was lost, when the command may have run.
   */
  send<Answer = unknown>(worldId: string, type: string, input?: unknown): Promise<Answer>;
}

/** `absent` says that the world is not here and that nothing was done. Bytes travel as base64, since calls are JSON. */
type Reply<Done> = Done | 'absent';
interface OwnerCalls {
  ping(): true;
  send(id: string, command: string): Promise<Reply<{ answer?: string; refusal?: Refused }>>;
  wake(id: string): Promise<Reply<{ next?: number }>>;
}

const PATIENCE_MS = 10_000;
const PING_MS = 500;
const POLL_MS = 25;

const toText = (value: unknown) => pack(value).toString('base64');
const fromText = (text: string) => unpack(Buffer.from(text, 'base64'));

const outcomeUnknown = () =>
  new TidekeepError('moving', 'The world stopped before it answered, so the command may or may not have run');

export class ServerWorlds implements Worlds {
  readonly #calls: Calls<OwnerCalls>;
  #wakeUps: TaskQueue | undefined;

  constructor(
    private readonly host: Host,
    private readonly log: Logger,
    private readonly options: { hasOwnAccounts: boolean; requireRoomInStore(): Promise<void> },
  ) {
    this.#calls = new Calls<OwnerCalls>('tidekeep-server', host.core, {
      ping: () => true,
      send: (id, command) => this.#sendHere(id, fromText(command)),
      wake: (id) => this.#wakeHere(id),
    });
  }

  async start(): Promise<void> {
    await this.#calls.listen();
    this.#wakeUps = new TaskQueue(this.host.store, 'wake', limits.wakeUpsAtOnce, (task) => this.#wake(task));
  }

  async stop(): Promise<void> {
    await this.#wakeUps?.stop();
  }

  async create(given: NewServerWorld): Promise<Omit<WorldInfo, 'may'>> {
    const { accounts, owner, name, options, seed, id, ...rest } = validate(
      newWorldSchema,
      given,
      'bad_request',
      'world',
    );
    const game = requireGame(this.host.games, rest.game);
    const players = await Promise.all(accounts.map((each) => this.#playerOf(each)));
    const ownerId = players[accounts.findIndex((each) => each.id === owner)]?.id;
    if (owner !== undefined && !ownerId)
      throw new TidekeepError('bad_request', "The owner must be one of the world's accounts");
    await this.options.requireRoomInStore();
    const state = createState(game, { seed: seed ?? randomInt(2 ** 31), options });
    const draft = await draftWorld(game, state, name ?? game.title);
    return describeWorld(await createWorldFor(this.host.store, draft, players, { ownerId, id }));
  }

  async read<World>(worldId: string): Promise<WorldReading<World>> {
    const { store } = this.host;
    return this.#untilAnswered(worldId, async (stored) => {
      const loaded = await loadWorld(store, this.host.gameOf(stored), stored).catch((error) => {
        if (!hasCode(error, 'moving')) throw error;
      });
      if (!loaded) return 'absent';
      const { world, characters, paused, seating, alarms = [] } = loaded.simulation.state;
      const isPresent = (character: string) =>
        !!stored.owner && characters.some(({ id, present }) => present && id === character);
      return {
        world: world as World,
        members: stored.record.members.map((member) => ({
          character: member.character,
          account: accountOf(member),
          name: member.name,
          present: isPresent(member.character),
        })),
        paused,
        ended: seating?.ended === true,
        alarms: Object.fromEntries(
          alarms.filter(({ name }) => name !== DELETION).map(({ name, at }) => [name, at]),
        ),
      };
    });
  }

  async send<Answer>(worldId: string, type: string, input?: unknown): Promise<Answer> {
    const { answer, refusal } = await this.#untilAnswered(worldId, async (stored) => {
      const command = toText(serverCommand(this.host.gameOf(stored), type, input));
      const processId = await this.#processFor(stored);
      if (!processId) return 'absent';
      const reply = await this.#calls.call(processId, PATIENCE_MS, 'send', worldId, command);
      if (!reply) throw outcomeUnknown();
      return reply;
    });
    if (refusal) throw Object.assign(new Error(refusal.message), { code: refusal.code });
    return fromText(answer as string);
  }

  async #playerOf({ id, name }: { id: string; name?: string }): Promise<Player> {
    if (this.options.hasOwnAccounts) {
      if (name === undefined) throw new TidekeepError('bad_request', 'Give each account its name');
      return outsidePlayer({ id, name });
    }
    const guest = isId(id) ? await this.host.store.getPlayer(id) : undefined;
    if (!guest) throw new TidekeepError('not_found', `There is no guest with the id ${JSON.stringify(id)}`);
    return { ...guest, name: name ?? guest.name };
  }

  /** Asks again while the world is changing hands. */
  async #untilAnswered<Done>(id: string, ask: (stored: StoredWorld) => Promise<Reply<Done>>): Promise<Done> {
    const deadline = performance.now() + PATIENCE_MS;
    do {
      const reply = await ask(await requireWorld(this.host.store, id));
      if (reply !== 'absent') return reply;
      await sleep(POLL_MS);
    } while (performance.now() < deadline && !this.host.isStopping);
    throw new TidekeepError(
      'conflict',
      'No process could take the world just now, so nothing was done. Try again',
    );
  }

  /**
   * The world's owner. If it has none, this process or, while this is full or drained, another. A process that has just died still holds its lease. What was
   * sent to it could not be sent again, so it is first asked whether it is there.
   */
  async #processFor({ owner, record }: StoredWorld): Promise<string | undefined> {
    if (owner && !owner.roomId) return undefined;
    const { placement, processId: own } = this.host.core;
    const taker = placement.standing.takesWorlds ? undefined : placement.takersOf(record.game)[0];
    const processId = owner?.processId ?? taker?.id ?? own;
    return (await this.#calls.call(processId, PING_MS, 'ping')) && processId;
  }

  async #roomHere(id: string) {
    const room = await this.host.liveHere(await requireWorld(this.host.store, id));
    return room?.world.open ? room : undefined;
  }

  async #sendHere(id: string, command: Command): ReturnType<OwnerCalls['send']> {
    const room = await this.#roomHere(id);
    if (!room?.world.open) return 'absent';
    if (room.world.queuedFor(command[0]) >= limits.queuedCommandsPerPlayer)
      throw new TidekeepError(
        'rate_limited',
        `${limits.queuedCommandsPerPlayer} server commands wait for this world`,
      );
    const answer = await room.world.request(command).catch(() => Promise.reject(outcomeUnknown()));
    room.closeIfEmpty();
    return answer instanceof Refused ? { refusal: answer } : { answer: toText(answer) };
  }

  async #wakeHere(id: string): ReturnType<OwnerCalls['wake']> {
    const room = await this.#roomHere(id);
    if (!room) return 'absent';
    const next = await room.world.wake();
    room.closeIfEmpty();
    return { next };
  }

  async #wake({ id, data }: Task): Promise<Task | undefined> {
    try {
      const stored = await this.host.store.getWorld(id);
      if (!stored) return undefined;
      const processId = await this.#processFor(stored);
      const reply = processId && (await this.#calls.call(processId, PATIENCE_MS, 'wake', id));
      if (!reply || reply === 'absent') return wakeTask(id, retryAt(0), Number(data) || 0);
      return reply.next === undefined ? undefined : wakeTask(id, reply.next);
    } catch (err) {
      if (hasCode(err, 'not_found')) return undefined;
      const failures = (Number(data) || 0) + 1;
      // These pass by themselves, or another process has room, so they are tried again soon.
      if (hasCode(err, 'server_full', 'store_unavailable', 'moving')) return wakeTask(id, retryAt(1));
      this.log.error({ err, world: id, failures }, 'a world could not be loaded for its alarm');
      return wakeTask(id, retryAt(failures), failures);
    }
  }
}
