import { FIRST_SKIN, FULL_HEALTH, kindsOf } from '../../../../shared/arcade/content.ts';
import { TICKS_PER_SECOND } from '../../../define-game/game-api.ts';
import {
  type FieldObject,
  fieldObjects,
  hasAppeared,
  type Player,
  secondsLeft,
  type World,
} from '../world.ts';
import { END_MARK } from './lines.ts';
import { objectTypes } from './read-object.ts';

// The original reads every number as a Java `int`, so all are written whole.

function bodyFields({ x, y, dx, dy, effects }: Player | FieldObject): (string | number)[] {
  const written = effects.map(({ kind, magnitude, ticksLeft }) =>
    [kind, Math.round(magnitude), Math.ceil(ticksLeft / TICKS_PER_SECOND)].join(','),
  );
  return [...[x, y, dx, dy].map(Math.round), ...written];
}

const playerLine = (player: Player) =>
  [player.name.replaceAll(';', ','), player.skin, player.coins, player.score, ...bodyFields(player)].join(
    ';',
  );

/** In the order of their ids, which for an imported level is the order of its file. */
function objectLines(world: World): string[] {
  return kindsOf(objectTypes)
    .flatMap((type) => world[objectTypes[type].list].map((object) => ({ type, object })))
    .sort((a, b) => a.object.id - b.object.id)
    .map(({ type, object }) =>
      [type, object.kind === 'SQUARE' ? 'Obstacle' : object.kind, ...bodyFields(object)].join(';'),
    );
}

export function writeLines(world: World): string[] {
  const inLevel = world.phase === 'playing';
  const objects = objectLines(world);
  return [
    inLevel ? secondsLeft(world) : 0,
    world.level,
    world.difficulty,
    world.players.length,
    ...world.players.map(playerLine),
    ...(inLevel ? [objects.length, ...objects] : []),
    END_MARK,
  ].map(String);
}

export function whatIsLost(world: World): string[] {
  const { phase, players } = world;
  const objects = phase === 'playing' ? fieldObjects(world) : [];
  const bodies = [...players, ...objects];
  const effects = bodies.flatMap(({ effects }) => effects);
  const timers = [...effects, ...(phase === 'playing' ? [world] : [])];
  const numbers = [
    ...bodies.flatMap(({ x, y, dx, dy }) => [x, y, dx, dy]),
    ...effects.map((e) => e.magnitude),
  ];
  const losses = {
    'The format holds no defeat: the file starts the lost level again.': phase === 'lost',
    'The format holds no victory: the file starts the last level again.': phase === 'won',
    'The format holds no health.': players.some(({ health }) => health < FULL_HEALTH),
    'The format holds no score of earlier levels.': players.some(({ totalScore }) => totalScore > 0),
    'The format holds only the skin that is worn, not the others that were bought.': players.some((player) =>
      player.ownedSkins.some((skin) => skin !== player.skin && skin !== FIRST_SKIN),
    ),
    "The format holds no players' colours.": players.some(({ colour }, seat) => colour !== seat),
    'A semicolon in a name was written as a comma.': players.some(({ name }) => name.includes(';')),
    'Objects that were still to appear were written as already there.': !objects.every(hasAppeared),
    'Places and speeds were rounded to whole pixels.': !numbers.every(Number.isInteger),
    'Times were rounded up to whole seconds.': timers.some(
      ({ ticksLeft }) => ticksLeft % TICKS_PER_SECOND > 0,
    ),
    'The format holds no time played and no random numbers: later arrivals will differ.': world.tick > 0,
  };
  return kindsOf(losses).filter((note) => losses[note]);
}
