import { FIRST_SKIN, FULL_HEALTH, SHIP_SIZE, skins } from '../../../../shared/arcade/content.ts';
import { arcadeLimits } from '../../../../shared/arcade/limits.ts';
import { limits } from '../../../../shared/protocol/limits.ts';
import { newPlayer, type Player } from '../world.ts';
import { type Lines, wordAmong } from './lines.ts';
import { readEffects, square, takeMotion } from './read-fields.ts';

function readName(lines: Lines, text: string, seat: number): string {
  const name = text
    .slice(0, limits.playerNameLength)
    .replace(/[\p{Cc}\p{Cs}\u2028\u2029]/gu, '')
    .trim();
  if (name === '') lines.note('a player without a name was given one');
  else if (name !== text) lines.note(`the name was cut to one line of ${limits.playerNameLength} characters`);
  return name || `Player ${seat + 1}`;
}

function readHealth(lines: Lines, text: string | undefined): number {
  const health = lines.number(text, 'health', undefined, FULL_HEALTH);
  if (health > 0) return health;
  lines.note('a ship with no health left was given full health, so that it can play on');
  return FULL_HEALTH;
}

export function readPlayer(lines: Lines, seat: number, marked: boolean): Player {
  if (marked) lines.takeMark('###user');
  const [name = '', ...fields] = lines.takeFields('a player', marked ? 11 : 8);
  const player = newPlayer(`p${seat + 1}`, readName(lines, name, seat), seat);
  const skin = wordAmong(fields.splice(marked ? 3 : 0, 1)[0], skins);
  if (!skin) lines.note(`an unknown skin became ${FIRST_SKIN}`);
  player.skin = skin ?? FIRST_SKIN;
  player.ownedSkins = [...new Set([FIRST_SKIN, player.skin])];
  player.coins = lines.whole(fields.shift(), 'the number of coins', 0, arcadeLimits.points);
  player.score = lines.whole(fields.shift(), 'the score', 0, arcadeLimits.points);
  if (marked) player.health = readHealth(lines, fields.shift());
  else lines.note('the format holds no health, so the ship has full health');
  Object.assign(player, takeMotion(lines, fields, square(SHIP_SIZE), marked));
  player.effects = readEffects(lines, fields);
  return player;
}
