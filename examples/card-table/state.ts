import { schema, t } from '@colyseus/schema';

export const Card = schema({ value: t.uint8() }, 'Card');

export const Player = schema(
  { name: t.string(), score: t.uint32().default(0), hand: t.array('uint8').view() },
  'Player',
);

export const State = schema(
  {
    players: t.map(Player),
    market: t.array(Card),
    /** The session id of whoever is to play. */
    turn: t.string().default(''),
    pot: t.uint32().default(0),
  },
  'State',
);
