// This is the one file here that imports zod, so the page takes only its types.
import { z } from 'zod';
import { typedText } from '../protocol/text.ts';
import { itemKinds, playerRules, structureKinds, wareKinds, weaponKinds } from './content.ts';
import { FACINGS } from './facing.ts';
import { islandLimits } from './limits.ts';
import { LAST_SEQ } from './movement.ts';
import { TILE_COUNT } from './terrain.ts';

const tile = z
  .int()
  .min(0)
  .max(TILE_COUNT - 1);
const axis = z.int().min(-1).max(1);
const facing = z
  .int()
  .min(0)
  .max(FACINGS - 1);
const onTile = z.strictObject({ tile });
/** The level that the player means to buy. With it, a second press or a friend's press buys no further one. */
const level = z.int().min(2).max(255).optional();
const nothing = z.strictObject({}).nullish();

export const islandCommands = {
  /**
   * Held until the next. `Prediction` fills in `seq`, and `after`: for how many steps the input before this
   * one was held. Without them the change takes effect at once.
   */
  move: z.strictObject({
    dx: axis,
    dy: axis,
    seq: z.int().min(1).max(LAST_SEQ).optional(),
    after: z.int32().min(0).optional(),
  }),
  /** Send it on change, a few times a second at most. */
  face: z.strictObject({ facing }),
  /** While held, attacks what is in reach, or else gathers. A tap swings once. */
  act: z.strictObject({ held: z.boolean(), facing: facing.optional() }),

  build: z.strictObject({ kind: z.enum(structureKinds), tile, rotation: z.int().min(0).max(3).optional() }),
  upgrade: z.strictObject({ tile, level }),
  repair: onTile,
  sell: onTile,
  /** By a quarter turn. */
  rotate: onTile,
  upgradeCrystal: z.strictObject({ level }).nullish(),

  /** A weapon that is bought is also taken in hand. */
  buy: z.strictObject({ ware: z.enum(wareKinds) }),
  equip: z.strictObject({ weapon: z.enum(weaponKinds) }),
  use: z.strictObject({ item: z.enum(itemKinds) }),

  /** Refused if another player of this world has it. */
  colour: z.strictObject({
    colour: z
      .int()
      .min(0)
      .max(playerRules.colours - 1),
  }),
  ping: onTile,
  chat: z.strictObject({ text: typedText(islandLimits.chatLength) }),
  /** By day. Dusk falls at once if enough of the others have called for it too: see `tallyCalls`. */
  callNight: nothing,
  takeBackCall: nothing,
  /** On an island with no owner, votes to put this character's player out, or takes that vote back. */
  voteOut: z.strictObject({ character: z.string().max(2), vote: z.boolean() }),
  /** After a victory, goes on with the same island. */
  goEndless: nothing,
};

export type IslandCommands = typeof islandCommands;
export type InputOf<Type extends keyof IslandCommands> = z.output<IslandCommands[Type]>;
