// A room as the manual of version 0.1 taught it, which must go on working and open that version's saves.
import { createHash } from 'node:crypto';
import { StateView, schema, t } from '@colyseus/schema';
import type { Client } from 'colyseus';
import { SavedRoom } from 'tidekeep';

const Card = schema({ value: t.uint8() }, 'Card');

const Player = schema(
  { name: t.string(), score: t.uint32().default(0), hand: t.array('uint8').view() },
  'Player',
);

const State = schema(
  {
    players: t.map(Player),
    market: t.array(Card),
    /** The session id of whoever is to play. */
    turn: t.string().default(''),
    pot: t.uint32().default(0),
  },
  'State',
);

const TURN_MS = 20_000;

/** Players take turns to take a card from the market, and the pot with it. */
export class CardTable extends SavedRoom {
  maxClients = 4;
  state = new State();
  deck: number[] = [];
  saving = { store: process.env.STORE ?? './data', fields: ['deck'] };

  /** Any secret will do for a guest. A real game looks the token up. */
  static async onAuth(token: string) {
    return token ? { id: createHash('sha256').update(token).digest('hex') } : false;
  }

  messages = {
    take: (client: Client) => this.take(client),
    save: () => this.save(),
  };

  onCreate() {
    for (let value = 1; value <= 52; value++) this.deck.splice(Math.floor(Math.random() * value), 0, value);
    for (const value of this.deck.splice(0, 4)) this.state.market.push(new Card({ value }));
    this.savedClock.setInterval('growPot', 5000);
  }

  onJoin(client: Client, { name }: { name?: unknown }) {
    const player = new Player({ name: String(name).slice(0, 20) });
    player.hand.push(...this.deck.splice(0, 3));
    this.state.players.set(client.sessionId, player);
    this.sitDown(client);
  }

  onReturn(client: Client) {
    this.sitDown(client);
  }

  onLeave(client: Client) {
    if (this.state.turn === client.sessionId) this.nextTurn();
    this.state.players.delete(client.sessionId);
  }

  sitDown(client: Client) {
    client.view = new StateView();
    client.view.add(this.playerOf(client));
    if (!this.state.players.has(this.state.turn)) this.nextTurn();
  }

  take(client: Client) {
    const card = this.state.turn === client.sessionId && this.state.market.shift();
    if (!card) return false;
    const player = this.playerOf(client);
    player.hand.push(card.value);
    player.score += card.value + this.state.pot;
    this.state.pot = 0;
    for (const value of this.deck.splice(0, 1)) this.state.market.push(new Card({ value }));
    this.nextTurn();
    return true;
  }

  nextTurn() {
    const order = [...this.state.players.keys()];
    this.state.turn = order[(order.indexOf(this.state.turn) + 1) % order.length] ?? '';
    this.savedClock.setTimeout('nextTurn', TURN_MS);
  }

  growPot() {
    this.state.pot++;
  }

  playerOf(client: Client) {
    return this.state.players.get(client.sessionId) as InstanceType<typeof Player>;
  }
}
