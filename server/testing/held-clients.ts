// The clients of a test, whose calls wait while their room restarts. A real client would lose a message that is
// under way at that moment, and a test that is restarted after every patch could then never get anything done.
import type { Room as Client, ColyseusSDK } from '@colyseus/sdk';
import pLimit from 'p-limit';
import { wrap } from '../colyseus/wrap.ts';

const JOINS = ['joinOrCreate', 'create', 'join', 'joinById', 'reconnect'] as const;
const SENDS = ['send', 'sendBytes', 'request', 'leave'] as const;
const AT_ONCE = { minUptime: 0, minDelay: 1, delay: 1, maxDelay: 50, maxRetries: 1000 };

type Call = (...args: unknown[]) => unknown;

/** Resolves at a client's signal, or once it has left. */
const orLeft = (client: Client, listen: (done: () => void) => void) =>
  new Promise<void>((done) => {
    client.onLeave.once(() => done());
    listen(done);
  });

/** Resolves once the server has all that this client has sent. */
export const delivered = (client: Client) => orLeft(client, (done) => client.ping(done));

export const backAgain = (client: Client) =>
  orLeft(client, (done) =>
    client.onReconnect.once(() =>
      client.serializerId === 'none' ? done() : client.onStateChange.once(done),
    ),
  );

export class HeldClients {
  /** Joins, messages and restarts take their turns in this one queue. */
  readonly inTurn = pLimit(1);
  readonly #clients = new Set<Client>();
  readonly #undo: (() => void)[] = [];

  /** Follows every client that joins from now on, through this SDK or another instance of its class. */
  constructor(sdk: ColyseusSDK) {
    const prototype: Record<string, Call> = Object.getPrototypeOf(sdk);
    const { inTurn } = this;
    const follow = (client: Client) => this.#follow(client);
    for (const name of JOINS) {
      const join = prototype[name] as Call;
      prototype[name] = function (...args) {
        return inTurn(async () => follow((await join.apply(this, args)) as Client));
      };
      this.#undo.push(() => Object.assign(prototype, { [name]: join }));
    }
  }

  connectedTo(roomId: string): Client[] {
    return [...this.#clients].filter((client) => client.roomId === roomId && client.connection.isOpen);
  }

  release(): void {
    for (const undo of this.#undo) undo();
  }

  async #follow(client: Client): Promise<Client> {
    const { reconnection } = client;
    const own = Object.keys(AT_ONCE).map((key) => [key, Reflect.get(reconnection, key)]);
    Object.assign(reconnection, AT_ONCE);
    // A client that is still in its room would otherwise dial a thousand times when the test shuts its server down.
    this.#undo.push(() => Object.assign(reconnection, Object.fromEntries(own)));
    this.#clients.add(client);
    for (const name of SENDS) {
      wrap(client as unknown as Record<typeof name, Call>, name, (call, ...args) => {
        // The queue does not wait for the answer, which may itself wait for a patch.
        const sent = this.inTurn(() => [call(...args)]);
        return sent.then(([answer]) => answer);
      });
    }
    return client;
  }
}
