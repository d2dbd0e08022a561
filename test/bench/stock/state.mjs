import { schema, t } from '@colyseus/schema';
import { layOut, newCells, newEnemy, paint, step } from './rules.mjs';

const numbers = (...names) => Object.fromEntries(names.map((name) => [name, t.number()]));

export const Player = schema(
  { name: t.string(), ...numbers('x', 'y', 'health', 'gold', 'wood', 'stone', 'seq') },
  'Player',
);
export const Enemy = schema(
  { kind: t.string(), ...numbers('tier', 'x', 'y', 'health', 'maxHealth') },
  'Enemy',
);
export const Structure = schema(
  { kind: t.string(), ...numbers('x', 'y', 'level', 'health', 'rotation', 'firedTick') },
  'Structure',
);
export const Obstacle = schema({ kind: t.string(), ...numbers('x', 'y', 'swings') }, 'Obstacle');
export const State = schema(
  {
    ...numbers('tick', 'nextId'),
    players: t.map(Player),
    enemies: t.map(Enemy),
    structures: t.map(Structure),
    obstacles: t.map(Obstacle),
    cells: t.array('number'),
  },
  'State',
);

export function newState(scenario, random) {
  const state = new State({ tick: 0, nextId: 1 });
  const entities = layOut(scenario, random);
  for (const [name, Entity] of Object.entries({
    enemies: Enemy,
    structures: Structure,
    obstacles: Obstacle,
  })) {
    for (const fields of entities[name]) state[name].set(String(state.nextId++), new Entity(fields));
  }
  for (const cell of newCells(scenario)) state.cells.push(cell);
  return state;
}

export function advance(state, random) {
  state.tick++;
  paint(state.cells, random);
  for (const key of step(state)) {
    state.enemies.delete(key);
    state.enemies.set(String(state.nextId++), new Enemy(newEnemy(random)));
  }
}
