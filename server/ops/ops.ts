import type { Logger } from 'pino';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { OperatorConsole } from '../console/console.ts';
import { gameKind } from '../console/kinds/games.ts';
import { savedRoomKind } from '../console/kinds/saved-rooms.ts';
import type { Host } from '../define-game/host.ts';
import { Capacity, type CapacityOptions } from './capacity.ts';
import { Monitor } from './monitor.ts';

/** Gives a host its monitor and console, and tells it when it is full. */
export class Ops {
  readonly operator: OperatorConsole;
  readonly #capacity: Capacity;

  constructor(
    private readonly host: Host,
    private readonly log: Logger,
    options: CapacityOptions,
  ) {
    const { core } = host;
    const capacity = new Capacity(options);
    const monitor = Monitor.of(core);
    const isFull = () => capacity.isFull(host.worldCount);
    let wasFull = false;
    let loaded = false;
    this.#capacity = capacity;
    this.operator = OperatorConsole.of(core, log, gameKind(host), savedRoomKind(core));
    monitor.isFull = isFull;
    monitor.storeLimitBytes = (usage) => capacity.storeLimitBytes(usage);
    monitor.on('second', (second) => {
      const rooms = host.worldCount;
      capacity.record(second, rooms, loaded || host.loadingCount > 0);
      loaded = false;
      if (isFull() === wasFull) return;
      wasFull = !wasFull;
      if (wasFull) log.warn({ rooms, load: second.load }, 'the process is full, and takes no new rooms');
      else log.info({ rooms, load: second.load }, 'the process takes new rooms again');
    });
    const { metrics } = monitor;
    const refused = metrics.counter(
      'tidekeep_refused_rooms_total',
      'Joins refused because every process was full',
    );
    host.on('refused', () => refused.inc());
    host.on('loaded', metrics.timer('tidekeep_world_load_seconds', 'Time to take, load and replay a world'));
    host.on('loaded', () => {
      loaded = true;
    });
    core.isStoreNearlyFull = async () => capacity.isStoreNearlyFull(await host.store.usage());
    host.admission = { isFull };
  }

  async requireRoomInStore(): Promise<void> {
    const usage = await this.host.store.usage();
    const size = { usedBytes: usage.usedBytes, limitBytes: this.#capacity.storeLimitBytes(usage) };
    if (size.usedBytes < size.limitBytes) return;
    this.log.warn(size, 'a new world was refused: prune worlds, add space or raise --max-store-mb');
    throw new TidekeepError('store_full', 'The server has no space for new worlds. Saved ones still play');
  }
}
