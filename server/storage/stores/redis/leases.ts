import type { ProcessInfo } from '../../store-types.ts';
import { gather } from './gather.ts';
import type { Partition } from './keys.ts';
import type { Primary } from './primary.ts';
import type { Router } from './router.ts';
import { type Argument, run, type ScriptName } from './scripts.ts';

const COPIES = 3;

/** The processes' leases. A Cluster keeps them on three shards, and a lease lasts while any of those says so. */
export class Leases {
  /** The primaries that hold the leases, each with its first partition. */
  holders = new Map<Primary, Partition>();
  /** The processes that have enlisted here, as they last described themselves. */
  readonly #enlisted = new Map<string, ProcessInfo>();

  constructor(private readonly router: Router) {
    this.#onConnected();
    router.topology.on('connected', () => this.#onConnected());
  }

  async enlist(process: ProcessInfo): Promise<void> {
    await this.renew(process);
    this.#enlisted.set(process.id, process);
  }

  async renew(process: ProcessInfo, isReturning = false): Promise<void> {
    if (this.#enlisted.has(process.id)) this.#enlisted.set(process.id, process);
    await this.#askAll('heartbeat', [process.id, JSON.stringify(process), Number(isReturning)]);
  }

  async end(processId: string): Promise<void> {
    this.#enlisted.delete(processId);
    await this.#askAll('retire', [processId]);
  }

  async isLive(processId: string): Promise<boolean> {
    return (await this.#askAll<number>('isLive', [processId])).includes(1);
  }

  async list(): Promise<ProcessInfo[]> {
    const texts = (await this.#askAll<Buffer[]>('listProcesses', [])).flat();
    const processes = texts.map((text): ProcessInfo => JSON.parse(text.toString()));
    return [...new Map(processes.map((process) => [process.id, process])).values()];
  }

  #onConnected(): void {
    const { partitions, topology } = this.router;
    this.holders = new Map();
    for (const partition of partitions) {
      const primary = topology.primaryOf(partition.slot);
      if (primary && !this.holders.has(primary) && this.holders.size < COPIES)
        this.holders.set(primary, partition);
    }
    // This goes first on a new connection, before any call could take the other processes for dead.
    for (const process of this.#enlisted.values()) this.renew(process, true).catch(() => {});
  }

  #askAll<Reply>(script: ScriptName, args: Argument[]): Promise<Reply[]> {
    const { router } = this;
    const partitions = this.holders.size > 0 ? [...this.holders.values()] : router.partitions.slice(0, 1);
    return gather(
      partitions.map((partition) => {
        const { leases, connected, processes } = partition.keys;
        return router.send(partition, run<Reply>(script, [leases, connected, processes], args));
      }),
    );
  }
}
