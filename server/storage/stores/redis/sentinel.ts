import { messageOf } from '../../../../shared/protocol/errors.ts';
import { Connection } from './connection.ts';
import { unavailable } from './errors.ts';
import { gather } from './gather.ts';
import { type Info, parsePairs } from './info.ts';
import type { Primary } from './primary.ts';
import { Topology } from './topology.ts';
import { type Address, formatAddress } from './url.ts';

/** A Sentinel pings its primary every second. */
const HEARD_WITHIN_MS = 2500;

/** What one Sentinel knows. */
interface Report {
  id: string;
  /** During a failover this is already the new primary, while `primary` still describes the old one. */
  address: Address;
  primary: Info;
  peers: Address[];
}

const addressIn = ({ ip = '', port }: Info): Address => ({ host: ip, port: Number(port) });
const epochOf = ({ primary }: Report) => Number(primary['config-epoch']);
/** A Sentinel that was cut off still names the old primary. Each failover has a higher epoch. */
const newest = (reports: Report[]) => reports.reduce((a, b) => (epochOf(b) > epochOf(a) ? b : a));

/** A primary that Sentinels watch and replace. */
export class Sentinels extends Topology {
  readonly #connections = new Map<string, Connection>();
  /** The Sentinels that refuse the primary's user, as those do that have no users of their own. */
  readonly #anonymous = new Set<string>();
  #peers: Address[] = [];

  protected async locate() {
    const reports = await this.#askAll();
    this.#peers = reports.flatMap(({ peers }) => peers);
    const { address } = newest(reports);
    return () => address;
  }

  /** A failover takes the votes of more than half of the Sentinels, so half of them can rule one out. */
  protected async vouch({ connection }: Primary): Promise<boolean> {
    const isOurs = (address: Address) => formatAddress(address) === formatAddress(connection.address);
    const reports = await this.#askAll();
    const watching = reports.filter(({ primary }) => isOurs(addressIn(primary)));
    const isBeingReplaced =
      !isOurs(newest(reports).address) ||
      watching.some(({ primary }) => primary.flags?.includes('failover_in_progress'));
    const content = watching.filter(
      ({ primary }) => primary.flags === 'master' && Number(primary['last-ok-ping-reply']) < HEARD_WITHIN_MS,
    );
    const total = 1 + Math.max(...reports.map(({ peers }) => peers.length));
    return !isBeingReplaced && 2 * new Set(content.map(({ id }) => id)).size >= total;
  }

  override close(): void {
    super.close();
    for (const connection of this.#connections.values()) connection.close();
    this.#connections.clear();
  }

  /** Asks those in the URL, and those that they know of. */
  #askAll(): Promise<Report[]> {
    const addresses = new Map(
      [...this.settings.addresses, ...this.#peers].map((at) => [formatAddress(at), at]),
    );
    for (const key of this.#connections.keys()) if (!addresses.has(key)) this.#forget(key);
    return gather([...addresses].map(([key, address]) => this.#ask(key, address)));
  }

  async #ask(key: string, address: Address): Promise<Report> {
    const { name, sentinel } = this.settings;
    const connection = this.#connections.get(key) ?? this.#dial(key, address);
    await connection.opened.catch(() => {});
    const ask = (...words: string[]) => connection.call((redis) => redis.call('sentinel', ...words));
    try {
      const [id, current, primary, peers] = await Promise.all([
        ask('myid'),
        ask('get-master-addr-by-name', name),
        ask('master', name),
        ask('sentinels', name),
      ]);
      const [ip, port] = current as string[];
      return {
        id: String(id),
        address: addressIn({ ip, port }),
        primary: parsePairs(primary),
        peers: (peers as unknown[]).map((peer) => addressIn(parsePairs(peer))),
      };
    } catch (error) {
      const message = messageOf(error);
      if (message.includes('No such master'))
        throw unavailable(connection.place, `watches no primary named "${name}"`);
      if (message.includes('unknown command')) throw unavailable(connection.place, 'is not a Sentinel');
      if (!/WRONGPASS|NOAUTH/.test(message)) throw error;
      const wasAnonymous = this.#anonymous.delete(key);
      this.#forget(key);
      if (sentinel || wasAnonymous)
        throw unavailable(
          connection.place,
          'is a Sentinel that wants other credentials. Give it ?sentinelPassword=',
        );
      this.#anonymous.add(key);
      return this.#ask(key, address);
    }
  }

  #dial(key: string, address: Address): Connection {
    const own = this.#anonymous.has(key) ? {} : this.settings.sentinel;
    const { username, password } = own ?? this.settings;
    const connection = new Connection(address, { ...this.settings, username, password });
    if (this.isClosed) connection.close();
    else this.#connections.set(key, connection);
    return connection;
  }

  #forget(key: string): void {
    this.#connections.get(key)?.close();
    this.#connections.delete(key);
  }
}
