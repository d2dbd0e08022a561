import { difficulties, kindsOf, LEVEL_SECONDS, SHOP_SECONDS } from '../../../../shared/arcade/content.ts';
import { levels } from '../../../../shared/arcade/levels.ts';
import { arcadeLimits } from '../../../../shared/arcade/limits.ts';
import { type ForeignWorld, secondsToTicks, TICKS_PER_SECOND } from '../../../define-game/game-api.ts';
import { addEffect, fieldObjects, hasAppeared, MAX_PLAYERS, newWorld, type World } from '../world.ts';
import { END_MARK, isNumber, isWord, type Lines, quoted, wordAmong } from './lines.ts';
import { readObject } from './read-object.ts';
import { readPlayer } from './read-player.ts';

const FINISHED_MARK = '###END###';
/** The same for every file, so that one save always imports to one world. */
const SEED = 1;
const difficultyNames = kindsOf(difficulties);

/** A save that is damaged or cut short still counts, so that the error can name its line. */
export function looksLikeSave({ texts }: Lines, path: string): boolean {
  const [first, second, third] = texts;
  if (texts.length === 1 && isWord(first, FINISHED_MARK)) return true;
  const signs = [
    isNumber(first) && isNumber(second),
    texts.slice(1, 4).some((text) => wordAmong(text, difficultyNames)),
    texts.some((text) => isWord(text, END_MARK)),
    isNumber(first) && /\.dat$/i.test(path),
  ];
  const [word = '', ...rest] = texts.slice(isNumber(third) ? 3 : 2);
  const isStart = rest.length === 0 && difficultyNames.some((name) => name.startsWith(word.toLowerCase()));
  return signs.filter(Boolean).length >= (isStart ? 1 : 2);
}

function readHead(lines: Lines, marked: boolean): { world: World; runningScore: number } {
  const seconds = lines.takeWhole('the time left', 0, arcadeLimits.timerSeconds);
  const firstLevel = marked ? 0 : 1;
  const level = lines.takeWhole('the level', firstLevel, firstLevel + levels.length - 1) - firstLevel + 1;
  const hasScore = marked && isNumber(lines.next);
  const runningScore = hasScore ? lines.takeWhole('the running score', 0, arcadeLimits.points) : 0;
  const text = lines.take('the difficulty');
  const difficulty = wordAmong(text, difficultyNames);
  if (!difficulty) lines.fail(`the difficulty must be easy, medium or hard, but is ${quoted(text)}`);
  return {
    world: { ...newWorld(SEED, difficulty), level, ticksLeft: secondsToTicks(seconds) },
    runningScore,
  };
}

function readPlayers(lines: Lines, world: World, marked: boolean): void {
  const count = lines.takeWhole('the number of players');
  if (count < 0) lines.fail('the number of players must not be below 0');
  for (let seat = 0; seat < count; seat++) {
    const player = readPlayer(lines, seat, marked);
    if (seat < MAX_PLAYERS) world.players.push(player);
    else lines.note(`players after the first ${MAX_PLAYERS} were dropped`);
  }
}

function readObjects(lines: Lines, world: World, marked: boolean): void {
  if (world.ticksLeft === 0 && isWord(lines.next, END_MARK)) return;
  const count = lines.takeWhole('the number of objects');
  if (!marked) {
    if (count < 0) lines.fail('the number of objects must not be below 0');
    for (let index = 0; index < count; index++) readObject(lines, world, marked);
    return;
  }
  // The original counts every object but one, taking that for the player. Its marks are surer.
  while (!isWord(lines.next, END_MARK)) readObject(lines, world, marked);
  if (fieldObjects(world).length !== count) lines.note('the objects end here, and their count was another');
}

/** The original keeps a Freeze on the ship that collected it, while it is the enemies that stand still. */
function moveFreezeToEnemies(world: World): string[] {
  const freezes = world.players.flatMap(({ effects }) => effects.filter(({ kind }) => kind === 'Freeze'));
  if (freezes.length === 0) return [];
  const seconds = Math.max(...freezes.map(({ ticksLeft }) => ticksLeft)) / TICKS_PER_SECOND;
  for (const ship of world.players) ship.effects = ship.effects.filter(({ kind }) => kind !== 'Freeze');
  for (const enemy of world.enemies.filter(hasAppeared)) addEffect(enemy, 'Freeze', seconds);
  return [`The Freeze that a ship had collected was moved to the enemies, with its ${seconds} s left.`];
}

/** Between levels the marked layout has the full time and no objects, where the plain one has no time. */
function settlePhase(world: World, marked: boolean): string[] {
  const objects = fieldObjects(world).length;
  const isUnstarted = marked && objects === 0 && world.ticksLeft === secondsToTicks(LEVEL_SECONDS);
  if (world.ticksLeft > 0 && !isUnstarted) {
    world.phase = 'playing';
    return [];
  }
  Object.assign(world, { ticksLeft: secondsToTicks(SHOP_SECONDS), enemies: [], obstacles: [], powerUps: [] });
  return objects > 0 ? ['The level was over, so its objects were dropped.'] : [];
}

export function readSave(lines: Lines): ForeignWorld<World> {
  if (isWord(lines.next, FINISHED_MARK)) {
    const notes = ['The save is of a finished game and holds nothing else, so a new game on easy was begun.'];
    return { world: newWorld(SEED, 'easy'), characters: [], notes };
  }
  lines.requireEndMark();
  const marked = lines.texts.some((text) => wordAmong(text, ['###user', '###gameobject']));
  const { world, runningScore } = readHead(lines, marked);
  readPlayers(lines, world, marked);
  readObjects(lines, world, marked);
  lines.takeMark(END_MARK);
  if (lines.next !== undefined) lines.note(`what follows ${END_MARK} was ignored`);
  if (world.players[0]) world.players[0].totalScore = runningScore;
  const notes = [
    ...lines.notes,
    ...settlePhase(world, marked),
    ...(marked ? moveFreezeToEnemies(world) : []),
  ];
  const characters = world.players.map(({ id, name }) => ({ id, name }));
  return { world, characters, notes, paused: world.phase === 'playing' };
}
