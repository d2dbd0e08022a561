import { StateView } from '@colyseus/schema';
import type { Client, Delayed } from 'colyseus';
import { SavedRoom } from 'tidekeep';
import { Seat, State } from './state.ts';

const BOTS = ['North', 'East', 'South', 'West'];
const HAND = 5;
const TURN_MS = 20_000;
const BOT_MS = 600;

/** Each seat lays a card in turn. The highest takes the trick, and scores the other cards. Bots fill the table. */
export class CardTable extends SavedRoom {
  saving = { store: process.env.STORE ?? './data' };
  maxClients = BOTS.length;
  state = new State();
  deck: number[] = [];
  turnTimer?: Delayed;

  messages = {
    lay: (client: Client, card: number) => this.playing.sessionId === client.sessionId && this.lay(card),
  };

  get playing() {
    return this.state.seats[this.state.turn];
  }

  onCreate() {
    for (let card = 1; card <= 52; card++) this.shuffleIn(card);
    for (const name of BOTS) this.state.seats.push(new Seat({ name, hand: this.deck.splice(0, HAND) }));
  }

  onJoin(client: Client, { name = 'Guest' }: { name?: unknown }) {
    const seat = this.state.seats.find(({ sessionId }) => !sessionId);
    if (!seat) throw new Error('The table is full');
    seat.assign({ name: String(name).slice(0, 20), sessionId: client.sessionId });
    client.view = new StateView();
    client.view.add(seat);
    if (seat === this.playing) this.startTurn(this.state.turn);
  }

  onLeave(client: Client) {
    const at = this.state.seats.findIndex(({ sessionId }) => sessionId === client.sessionId);
    this.state.seats[at]?.assign({ name: BOTS[at], sessionId: '' });
    if (at === this.state.turn) this.startTurn(at);
  }

  lay(card: number) {
    const { playing, state } = this;
    if (!playing.hand.includes(card)) return false;
    if (playing.laid) this.clearTable();
    playing.hand.splice(playing.hand.indexOf(card), 1);
    playing.laid = card;
    const isComplete = state.seats.every(({ laid }) => laid);
    this.startTurn(isComplete ? this.score() : (state.turn + 1) % state.seats.length);
    return true;
  }

  /** Returns who took the trick. */
  score() {
    const cards = this.state.seats.map(({ laid }) => laid);
    const highest = Math.max(...cards);
    this.state.seats[cards.indexOf(highest)].score += cards.reduce((sum, card) => sum + card) - highest;
    this.state.tricks++;
    for (const seat of this.state.seats) seat.hand.push(...this.deck.splice(0, 1));
    return cards.indexOf(highest);
  }

  clearTable() {
    for (const seat of this.state.seats) {
      this.shuffleIn(seat.laid);
      seat.laid = 0;
    }
  }

  shuffleIn(card: number) {
    this.deck.splice(Math.floor(Math.random() * (this.deck.length + 1)), 0, card);
  }

  startTurn(seat: number) {
    this.state.turn = seat;
    const ms = this.playing.sessionId ? TURN_MS : BOT_MS;
    this.turnTimer?.clear();
    this.turnTimer = this.savedClock.setTimeout('layForThem', ms);
  }

  /** The lowest card that beats the table, or else the lowest of all. */
  layForThem() {
    const toBeat = this.playing.laid ? 0 : Math.max(...this.state.seats.map(({ laid }) => laid));
    const hand = [...this.playing.hand].sort((a, b) => a - b);
    this.lay(hand.find((card) => card > toBeat) ?? hand[0]);
  }
}
