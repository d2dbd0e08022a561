import {
  enemySpeeds,
  kindsOf,
  obstacleSizes,
  POWER_UP_SIZE,
  powerUps,
  SHIP_SIZE,
} from '../../../../shared/arcade/content.ts';
import { arcadeLimits } from '../../../../shared/arcade/limits.ts';
import { secondsToTicks } from '../../../define-game/game-api.ts';
import { type FieldObject, newObject, type World } from '../world.ts';
import { isNumber, isWord, type Lines, quoted, wordAmong } from './lines.ts';
import { readEffects, type Size, square, takeMotion } from './read-fields.ts';

type Kind = FieldObject['kind'];

interface ObjectType {
  list: 'enemies' | 'obstacles' | 'powerUps';
  kinds: readonly Kind[];
  /** Kinds that the original game names and this one lacks, with what takes their place. */
  standIns: Record<string, Kind>;
}

export const objectTypes = {
  EnemyObject: {
    list: 'enemies',
    kinds: kindsOf(enemySpeeds),
    standIns: { LASER: 'BOUNCER', SHAPESHIFTER: 'BOUNCER' },
  },
  Obstacle: { list: 'obstacles', kinds: kindsOf(obstacleSizes), standIns: { CORNER: 'SQUARE' } },
  PowerUp: { list: 'powerUps', kinds: kindsOf(powerUps), standIns: {} },
} satisfies Record<string, ObjectType>;

function readKind(lines: Lines, { list, kinds, standIns }: ObjectType, text: string): Kind {
  if (list === 'obstacles' && isWord(text, 'Obstacle')) return 'SQUARE';
  const kind = wordAmong(text, kinds);
  if (kind) return kind;
  const lacking = wordAmong(text, kindsOf(standIns));
  if (!lacking) return lines.fail(`the subtype must be one of ${kinds.join(', ')}, but is ${quoted(text)}`);
  lines.note(`${lacking}, which this game lacks, became ${standIns[lacking]}`);
  return standIns[lacking] as Kind;
}

const sizeOf = (kind: Kind): Size =>
  (obstacleSizes as Partial<Record<Kind, Size>>)[kind] ??
  square(kind in powerUps ? POWER_UP_SIZE : SHIP_SIZE);

/** Adds the object to the world, whose time left must be set. */
export function readObject(lines: Lines, world: World, marked: boolean): void {
  if (marked) lines.takeMark('###gameobject');
  const [typeText = '', subtype = '', ...fields] = lines.takeFields('an object', marked ? 8 : 6);
  const names = kindsOf(objectTypes);
  const name = wordAmong(typeText, names);
  if (!name) lines.fail(`the type must be one of ${names.join(', ')}, but is ${quoted(typeText)}`);
  const type = objectTypes[name];
  const kind = readKind(lines, type, subtype);
  const motion = takeMotion(lines, fields, sizeOf(kind), marked);
  const object = { ...newObject(world, kind, motion), ...motion };
  if (type.list !== 'enemies' && (object.dx || object.dy))
    lines.note('it has a speed, but only enemies move here');
  if (marked && isNumber(fields[0])) {
    const secondsLeft = lines.number(fields.shift(), 'the time at which it appears', 0);
    object.appearsInTicks = Math.max(0, world.ticksLeft - secondsToTicks(secondsLeft));
  }
  object.effects = readEffects(lines, fields);
  const list: { kind: Kind }[] = world[type.list];
  if (list.push(object) > arcadeLimits.objectsPerType) {
    lines.fail(`a level holds at most ${arcadeLimits.objectsPerType} objects of a type`, 'too_large');
  }
}
