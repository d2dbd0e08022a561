// The server's half of prediction. A predicting client says for how many steps it held each direction, and
// its character walks exactly those steps, at the server's pace: later than on the client, but the same path.
import type { InputOf } from '../../../../shared/island/commands.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
import { type Ground, moveStep, STEPS_PER_TICK, TRAIL_TICKS } from '../../../../shared/island/movement.ts';
import type { IslandContext } from '../cache/cache.ts';
import { capped } from '../players.ts';
import { shortLived } from '../short-lived.ts';
import type { Player, World } from '../world.ts';

type Walk = Player['walk'];
type Turn = Walk['turns'][number];

/** Setting off this late leaves time for the next turn to arrive before it is due, despite jitter. */
const START_DELAY_TICKS = 2;
/** A client that is further ahead than this is not waited for. */
const LONGEST_BACKLOG_STEPS = 40 * STEPS_PER_TICK;

export const isWalking = ({ dx, dy }: Walk): boolean => dx !== 0 || dy !== 0;

function adopt(walk: Walk, { seq, dx, dy }: Pick<Turn, 'seq' | 'dx' | 'dy'>): void {
  walk.seq = seq;
  walk.dx = dx;
  walk.dy = dy;
  walk.steps = 0;
  // In place, because a dropped list that the engine thinks is old keeps what it held until a full collection.
  walk.trail.length = 0;
}

export function steer(world: World, { walk }: Player, { dx, dy, seq, after }: InputOf<'move'>): void {
  if (seq === undefined || after === undefined) {
    walk.turns.length = 0;
    adopt(walk, { seq: seq ?? walk.seq, dx, dy });
    return;
  }
  if (walk.turns.length === islandLimits.queuedTurns) adopt(walk, walk.turns.shift() as Turn);
  walk.turns.push(shortLived({ seq, dx, dy, after, dueTick: world.tick + 1 + START_DELAY_TICKS }));
}

function isDue(walk: Walk, turn: Turn, tick: number): boolean {
  if (!isWalking(walk)) return tick >= turn.dueTick || (turn.dx === 0 && turn.dy === 0);
  return walk.steps >= capped(turn.after) || turn.after - walk.steps > LONGEST_BACKLOG_STEPS;
}

function takeSteps(player: Player, count: number, ground: Ground): void {
  const { walk } = player;
  walk.steps = capped(walk.steps + count);
  if (player.health === 0) return;
  for (let step = 0; step < count; step++) moveStep(player, walk.dx, walk.dy, ground);
}

/** If a turn came late, goes one tick back towards where it was made. */
function retrace(player: Player, ground: Ground): boolean {
  const { walk } = player;
  const turn = walk.turns[0];
  if (!turn || walk.steps <= turn.after || (walk.trail[0]?.steps ?? Infinity) > turn.after) return false;
  const { x, y, hasteSteps, steps } = walk.trail.pop() as Walk['trail'][number];
  player.x = x;
  player.y = y;
  player.hasteSteps = hasteSteps;
  walk.steps = steps;
  if (steps < turn.after) takeSteps(player, Math.min(STEPS_PER_TICK, turn.after - steps), ground);
  return true;
}

function walkOneTick(player: Player, tick: number, ground: Ground): void {
  const { walk } = player;
  if (retrace(player, ground)) return;
  for (let stepsLeft = STEPS_PER_TICK; stepsLeft > 0; ) {
    const turn = walk.turns[0];
    if (turn && isDue(walk, turn, tick)) {
      adopt(walk, walk.turns.shift() as Turn);
      continue;
    }
    if (!isWalking(walk)) return;
    if (walk.trail.length === TRAIL_TICKS) walk.trail.shift();
    walk.trail.push(
      shortLived({ x: player.x, y: player.y, hasteSteps: player.hasteSteps, steps: walk.steps }),
    );
    const count = turn ? Math.min(stepsLeft, turn.after - walk.steps) : stepsLeft;
    takeSteps(player, count, ground);
    stepsLeft -= count;
  }
}

export function walkPlayers(world: World, { cache }: IslandContext): void {
  for (const player of world.players) {
    if (!isWalking(player.walk) && player.walk.turns.length === 0) continue;
    walkOneTick(player, world.tick, cache.tiles);
  }
}
