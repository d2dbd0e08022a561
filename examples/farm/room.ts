import { createHash } from 'node:crypto';
import { schema, t } from '@colyseus/schema';
import type { Client } from 'colyseus';
import { SavedRoom } from 'tidekeep';

const DAY_MS = 1000;
const DAYS_TO_RIPEN = 5;
const FIELDS = 20;

const Farm = schema(
  {
    isHome: t.boolean(),
    sown: t.uint32().default(0),
    coins: t.uint32().default(0),
    /** The day on which each field that is growing will be ripe. */
    fields: t.array('uint32'),
  },
  'Farm',
);
const State = schema({ day: t.uint32().default(0), farms: t.map(Farm) }, 'Valley');

/** One world that never ends, in which each account has a farm. Crops ripen while their owner is away. */
export class Valley extends SavedRoom {
  saving = { store: process.env.STORE ?? './data' };
  autoDispose = false;
  state = new State();

  /** Any secret will do for a guest. A real game looks the token up. */
  static async onAuth(token: string) {
    return token ? { id: createHash('sha256').update(token).digest('hex').slice(0, 16) } : false;
  }

  messages = {
    sow: (client: Client) => {
      const farm = this.farmOf(client);
      if (farm.fields.length === FIELDS) return farm.sown;
      farm.fields.push(this.state.day + DAYS_TO_RIPEN);
      return ++farm.sown;
    },
  };

  onCreate() {
    this.clock.setInterval(() => this.nextDay(), DAY_MS);
  }

  onJoin(client: Client) {
    if (!this.state.farms.has(client.auth.id)) this.state.farms.set(client.auth.id, new Farm());
    this.farmOf(client).isHome = true;
  }

  onLeave(client: Client) {
    this.farmOf(client).isHome = false;
  }

  nextDay() {
    this.state.day++;
    for (const farm of this.state.farms.values())
      for (; farm.fields[0] <= this.state.day; farm.coins++) farm.fields.shift();
  }

  farmOf(client: Client) {
    return this.state.farms.get(client.auth.id) as InstanceType<typeof Farm>;
  }
}
