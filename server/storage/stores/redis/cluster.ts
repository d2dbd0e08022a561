import { messageOf } from '../../../../shared/protocol/errors.ts';
import { Connection } from './connection.ts';
import { unavailable } from './errors.ts';
import { gather } from './gather.ts';
import type { Primary } from './primary.ts';
import { Topology } from './topology.ts';
import type { Address } from './url.ts';

/** A node that is cut off gives an old map, so several are asked. */
const NODES_ASKED = 3;

interface ClusterNode {
  id: string;
  address: Address;
  flags: string[];
  primaryId: string;
  /** When it last answered, by the clock of the node that was asked. */
  heardAt: number;
  /** Of two nodes that claim a slot, the one with the higher epoch has it. */
  epoch: number;
  slots: [first: number, last: number][];
}

/** Takes the reply to `CLUSTER NODES`. A node that has met no other does not know its own host. */
function parseNodes(text: string, askedHost: string): ClusterNode[] {
  return text
    .trim()
    .split('\n')
    .map((line) => {
      const [id = '', where = '', flags = '', primaryId = '', , heardAt, epoch, , ...ranges] =
        line.split(' ');
      const [, ip, port, hostname] = /^(.*):(\d+)@\d+,?([^,]*)/.exec(where) ?? [];
      return {
        id,
        address: { host: hostname || ip || askedHost, port: Number(port) },
        flags: flags.split(','),
        primaryId,
        heardAt: Number(heardAt),
        epoch: Number(epoch),
        slots: ranges
          .filter((range) => !range.startsWith('['))
          .map((range) => [Number.parseInt(range, 10), Number(range.split('-').at(-1))]),
      };
    });
}

async function nodesOf(connection: Connection): Promise<ClusterNode[]> {
  try {
    return parseNodes(
      String(await connection.call((redis) => redis.cluster('NODES'))),
      connection.address.host,
    );
  } catch (error) {
    if (!/cluster support disabled|unknown command/.test(messageOf(error))) throw error;
    throw unavailable(connection.place, 'is not part of a Cluster');
  }
}

/** Primaries that share the hash slots, and vote for a replica when one of them fails. */
export class Cluster extends Topology {
  #known: Address[] = [];
  #lookups = 0;

  protected async locate() {
    const connections = this.primaries.map(({ connection }) => connection).filter(({ isReady }) => isReady);
    const asked =
      connections.length > 0
        ? this.#some(connections).map(nodesOf)
        : [...this.settings.addresses, ...this.#some(this.#known)].map((address) => this.#askOnce(address));
    const nodes = (await gather(asked)).flat();
    const claims = nodes.filter(({ slots }) => slots.length > 0).sort((a, b) => b.epoch - a.epoch);
    if (claims.length === 0)
      throw unavailable(this.settings.place, 'is a Cluster whose slots are not assigned');
    this.#known = nodes.map(({ address }) => address);
    return (slot: number) =>
      claims.find(({ slots }) => slots.some(([first, last]) => first <= slot && slot <= last))?.address;
  }

  /**
   * A primary that is cut off stops by itself, but only after `cluster-node-timeout`. Until then, only answers from
   * most of the primaries show that they will not vote for its replica.
   */
  protected async vouch({ connection }: Primary, withinMs: number): Promise<boolean> {
    const [nodes, [seconds, micros]] = await Promise.all([
      nodesOf(connection),
      connection.call((redis) => redis.time()),
    ]);
    const self = nodes.find(({ flags }) => flags.includes('myself'));
    if (!nodes.some(({ primaryId, flags }) => primaryId === self?.id && !flags.includes('fail'))) return true;
    const since = Number(seconds) * 1000 + Number(micros) / 1000 - withinMs;
    const voters = nodes.filter(({ slots }) => slots.length > 0);
    return 2 * voters.filter((node) => node === self || node.heardAt > since).length > voters.length;
  }

  /** A few of them, and others the next time. */
  #some<T>(all: T[]): T[] {
    const first = this.#lookups++ % Math.max(1, all.length);
    return [...all.slice(first), ...all.slice(0, first)].slice(0, NODES_ASKED);
  }

  async #askOnce(address: Address): Promise<ClusterNode[]> {
    const connection = new Connection(address, this.settings);
    try {
      await connection.opened;
      return await nodesOf(connection);
    } finally {
      connection.close();
    }
  }
}
