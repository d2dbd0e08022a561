// Briscola for two strangers. Each holds three cards and may play any. The higher card of the suit that was led takes
// the trick, unless a trump does. Both then draw, and after 20 tricks whoever has over 60 of the 120 points wins.
import { type Context, defineGame, mirror, refuse } from 'tidekeep';
import { z } from 'zod';
import { beats, CARDS, pointsOf } from './cards.ts';

const Seat = z.strictObject({
  id: z.string(),
  name: z.string(),
  cards: z.int(),
  points: z.int(),
  away: z.boolean(),
});
/** What everyone sees, spectators too. A card or a player that there is none of is `''`. */
const Table = z.strictObject({
  phase: z.enum(['waiting', 'playing', 'over']),
  players: z.array(Seat).max(2),
  trump: z.string(),
  deck: z.int(),
  table: z.string(),
  turn: z.string(),
  moves: z.int(),
  turnSeconds: z.int(),
  lastTrick: z.array(z.string()),
  lastTaker: z.string(),
  winner: z.string(),
  forfeit: z.boolean(),
});
const World = Table.extend({
  tick: z.int(),
  pile: z.array(z.string()),
  hands: z.record(z.string(), z.array(z.string())),
  /** Noted on joining, so that a loser who gives up their seat is rated all the same. */
  accounts: z.record(z.string(), z.string()),
  /** Who let their last turn run out. */
  idle: z.array(z.string()),
});
const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('trick'), taker: z.string(), cards: z.array(z.string()), points: z.int() }),
  z.object({ type: z.literal('drew'), card: z.string() }),
  z.object({ type: z.literal('timeout'), player: z.string() }),
]);
type World = z.infer<typeof World>;
type Rules = Context<undefined, z.infer<typeof Event>>;

/** The payload of the effect `rate`. A score is 1 for a win, 0.5 for a draw and 0 for a loss. */
export type Result = { account: string; name: string; score: number }[];

const seatOf = (world: World, id: string) => world.players.filter((seat) => seat.id === id)[0];
const rivalOf = (world: World, id: string) => world.players.filter((seat) => seat.id !== id)[0];

function draw(world: World, id: string, { emit }: Rules) {
  const card = world.pile.pop();
  if (!card) return;
  seatOf(world, id).cards = world.hands[id].push(card);
  world.deck = world.pile.length;
  emit({ type: 'drew', card }, { to: id });
}

function giveTurn(world: World, id: string, { setAlarm }: Rules) {
  world.turn = id;
  setAlarm('turn', world.turnSeconds * 1000);
}

function deal(world: World, rules: Rules) {
  rules.setOpen(false);
  const cards = [...CARDS];
  while (cards.length > 0)
    world.pile.push(...cards.splice(Math.floor(rules.secretRandom() * cards.length), 1));
  // The bottom card lies face up, and names the trumps.
  Object.assign(world, { phase: 'playing', trump: world.pile[0] });
  for (const { id } of world.players) {
    world.hands[id] = [];
    for (let count = 0; count < 3; count++) draw(world, id, rules);
  }
  giveTurn(world, world.players[0].id, rules);
}

function finish(world: World, winner: string, forfeit: boolean, { effect, end }: Rules) {
  Object.assign(world, { phase: 'over', turn: '', winner, forfeit });
  const scoreOf = (id: string) => (winner ? Number(winner === id) : 0.5);
  effect(
    'rate',
    world.players.map(({ id, name }) => ({ account: world.accounts[id], name, score: scoreOf(id) })),
  );
  end();
}

function play(world: World, card: string, rules: Rules) {
  const [player, rival] = [seatOf(world, world.turn), rivalOf(world, world.turn)];
  world.hands[player.id] = world.hands[player.id].filter((each) => each !== card);
  player.cards--;
  world.moves++;
  const led = world.table;
  world.table = led ? '' : card;
  if (!led) return giveTurn(world, rival.id, rules);

  const [taker, loser] = beats(card, led, world.trump) ? [player, rival] : [rival, player];
  const points = pointsOf(led) + pointsOf(card);
  taker.points += points;
  Object.assign(world, { lastTrick: [led, card], lastTaker: taker.id });
  rules.emit({ type: 'trick', taker: taker.id, cards: [led, card], points });
  for (const { id } of [taker, loser]) draw(world, id, rules);
  if (taker.cards > 0) giveTurn(world, taker.id, rules);
  else finish(world, world.players.find((seat) => seat.points > 60)?.id ?? '', false, rules);
}

export const game = defineGame({
  id: 'briscola',
  title: 'Briscola',
  maxPlayers: 2,
  tickRate: 0,
  open: true,
  // Among friends too, since a rollback would undo a rated game.
  permissions: { watch: 'anyone', rollback: 'nobody', pause: 'nobody' },
  keepEndedMs: 10 * 60_000,
  world: World,
  options: z.strictObject({ turnSeconds: z.int().min(1).max(600).default(20) }),
  events: Event,
  ...mirror(Table),
  mine: {
    schema: z.object({ hand: z.array(z.string()) }),
    of: (world, id) => ({ hand: world.hands[id] ?? [] }),
  },

  create: ({ options: { turnSeconds } }) => ({
    ...{
      tick: 0,
      phase: 'waiting',
      players: [],
      turn: '',
      moves: 0,
      turnSeconds,
      winner: '',
      forfeit: false,
    },
    ...{
      pile: [],
      hands: {},
      accounts: {},
      idle: [],
      trump: '',
      deck: 0,
      table: '',
      lastTrick: [],
      lastTaker: '',
    },
  }),
  join(world, { id, name }, rules) {
    if (!seatOf(world, id)) world.players.push({ id, name, cards: 0, points: 0, away: false });
    Object.assign(seatOf(world, id), { name, away: false });
    world.accounts[id] = rules.accountOf(id) ?? '';
    if (world.phase === 'waiting' && world.players.filter(({ away }) => !away).length === 2)
      deal(world, rules);
  },
  // A restart makes everyone leave for a moment, so a seat is kept for a while.
  leave(world, id, { setAlarm }) {
    seatOf(world, id).away = true;
    if (world.phase === 'waiting') setAlarm('clearSeats', 10_000);
  },

  commands: { play: z.strictObject({ card: z.string() }), resign: z.undefined() },
  handlers: {
    play(world, { card }, rules) {
      if (world.turn !== rules.character) return refuse('not_your_turn', 'It is not your turn');
      if (!world.hands[world.turn].includes(card)) return refuse('no_such_card', 'You do not hold that card');
      world.idle = world.idle.filter((id) => id !== world.turn);
      play(world, card, rules);
    },
    resign(world, _input, rules) {
      if (world.phase === 'playing') finish(world, rivalOf(world, rules.character).id, true, rules);
      else return refuse('not_playing', 'The game has not begun');
    },
  },
  alarms: {
    /** Plays the cheapest card. Whoever lets two turns in a row run out has lost. */
    turn(world, rules) {
      const player = world.turn;
      rules.emit({ type: 'timeout', player });
      if (world.idle.includes(player)) return finish(world, rivalOf(world, player).id, true, rules);
      world.idle.push(player);
      play(world, world.hands[player].toSorted((a, b) => pointsOf(a) - pointsOf(b))[0], rules);
    },
    clearSeats(world, { freeSeat, end }) {
      if (world.phase !== 'waiting') return;
      for (const { id, away } of world.players) if (away) freeSeat(id);
      world.players = world.players.filter(({ away }) => !away);
      if (world.players.length === 0) end();
    },
  },
});
