// The baseline's rules: enemies walk to the centre, and each tower looks for a target once a second.
// They run on a Colyseus schema in the stock room and on plain data in our host, so `world` only has to give
// collections with `forEach`.
export const TICKS_PER_SECOND = 20;

/** What a room holds. `standing` counts structures and obstacles. */
export const SCENARIOS = {
  siege: { enemies: 200, standing: 500 },
  horde: { enemies: 2000, standing: 500 },
  large: { enemies: 1500, standing: 3500 },
  tenfold: { enemies: 2000, standing: 5000 },
  grid: { enemies: 0, standing: 0, cells: 40_000 },
  idle: { enemies: 200, standing: 500 },
};

const CENTRE = 60;
const SHORE = 40;
const TOWERS = 40;
const OBSTACLE_SHARE = 0.6;
const CELLS_PER_TICK = 10;
const TOWER_RANGE = 8;
const TOWER_DAMAGE = 10;
const ENEMY_STEP = 1 / TICKS_PER_SECOND;
const PLAYER_STEP = 5 / TICKS_PER_SECOND;

const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

function pointAt(radius, random) {
  const way = { x: random() - 0.5, y: random() - 0.5 };
  const scale = radius / distance(way, { x: 0, y: 0 });
  return { x: CENTRE + way.x * scale, y: CENTRE + way.y * scale };
}

function tileAt(radius, random) {
  const { x, y } = pointAt(radius, random);
  return { x: Math.round(x), y: Math.round(y) };
}

export const newPlayer = (name) => ({
  name,
  x: CENTRE,
  y: CENTRE,
  health: 100,
  gold: 0,
  wood: 0,
  stone: 0,
  seq: 0,
});

export const newEnemy = (random, radius = SHORE) => ({
  kind: 'crab',
  tier: 1,
  ...pointAt(radius, random),
  health: 100,
  maxHealth: 100,
});

/** The entities have the fields that the island's have. */
export function layOut(scenario, random) {
  const { enemies, standing } = SCENARIOS[scenario];
  const [towers, obstacles] = [Math.min(TOWERS, standing), standing * OBSTACLE_SHARE];
  const many = (length, make) => Array.from({ length }, (_, index) => make(index));
  const structure = (kind, radius, firedTick) => ({
    kind,
    ...tileAt(radius, random),
    level: 1,
    health: 100,
    rotation: 0,
    firedTick,
  });
  return {
    enemies: many(enemies, () => newEnemy(random, 1 + random() * (SHORE - 1))),
    structures: [
      ...many(towers, (index) => structure('tower', 5 + random() * 11, -(index % TICKS_PER_SECOND))),
      ...many(standing - towers - obstacles, () => structure('wall', 10 + random() * 4, 0)),
    ],
    obstacles: many(obstacles, (index) => ({
      kind: index % 2 ? 'tree' : 'rock',
      ...tileAt(18 + random() * 20, random),
      swings: 5,
    })),
  };
}

export const newCells = (scenario) => Array.from({ length: SCENARIOS[scenario].cells ?? 0 }, () => 0);

export function paint(cells, random) {
  if (cells.length === 0) return;
  for (let count = 0; count < CELLS_PER_TICK; count++) {
    const at = Math.floor(random() * cells.length);
    cells[at] = (cells[at] + 1) % 8;
  }
}

export function movePlayer(player, { dx, dy, seq }) {
  player.x = Math.min(2 * CENTRE, Math.max(0, player.x + dx * PLAYER_STEP));
  player.y = Math.min(2 * CENTRE, Math.max(0, player.y + dy * PLAYER_STEP));
  player.seq = seq;
}

function fire(tower, world) {
  let target;
  let nearest = TOWER_RANGE;
  world.enemies.forEach((enemy) => {
    const away = distance(tower, enemy);
    if (away < nearest) [target, nearest] = [enemy, away];
  });
  tower.firedTick = world.tick;
  if (target) target.health -= TOWER_DAMAGE;
}

/** Returns the keys of the enemies that died or arrived, for the caller to replace. */
export function step(world) {
  const gone = [];
  const centre = { x: CENTRE, y: CENTRE };
  world.structures.forEach((structure) => {
    if (structure.kind === 'tower' && world.tick - structure.firedTick >= TICKS_PER_SECOND)
      fire(structure, world);
  });
  world.enemies.forEach((enemy, key) => {
    const away = distance(enemy, centre);
    if (away < 1 || enemy.health <= 0) gone.push(key);
    else {
      enemy.x += ((CENTRE - enemy.x) / away) * ENEMY_STEP;
      enemy.y += ((CENTRE - enemy.y) / away) * ENEMY_STEP;
    }
  });
  return gone;
}

/** A person's hand: it holds a direction for about half a second. Call it once a tick. */
export function hand(random) {
  let input = { dx: 0, dy: 0, seq: 0 };
  const axis = () => Math.floor(random() * 3) - 1;
  return () => {
    if (random() < 2 / TICKS_PER_SECOND) input = { dx: axis(), dy: axis(), seq: input.seq + 1 };
    return input;
  };
}
