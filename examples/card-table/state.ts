import { schema, t } from '@colyseus/schema';

export const Seat = schema(
  {
    name: t.string(),
    /** Empty while a bot plays this seat. */
    sessionId: t.string().default(''),
    hand: t.array('uint8').view(),
    /** The card that this seat has laid in this trick, or 0. */
    laid: t.uint8().default(0),
    score: t.uint32().default(0),
  },
  'Seat',
);

export const State = schema(
  { seats: t.array(Seat), turn: t.uint8().default(0), tricks: t.uint32().default(0) },
  'State',
);
