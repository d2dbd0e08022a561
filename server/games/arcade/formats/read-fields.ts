// The parts that a player's line and an object's have in common.
import { effects, FIELD, kindsOf, MAX_SPEED } from '../../../../shared/arcade/content.ts';
import { arcadeLimits } from '../../../../shared/arcade/limits.ts';
import type { Moving } from '../../../../shared/arcade/movement.ts';
import { secondsToTicks } from '../../../define-game/game-api.ts';
import type { Effect } from '../world.ts';
import { isWord, type Lines, quoted, wordAmong } from './lines.ts';

export interface Size {
  width: number;
  height: number;
}

export const square = (side: number): Size => ({ width: side, height: side });

/** Takes `x;y;dx;dy` off the fields, or in the marked layout `x;y;width;height;dx;dy`. */
export function takeMotion(lines: Lines, fields: string[], size: Size, marked: boolean): Moving {
  const x = lines.number(fields.shift(), 'x', 0, FIELD.width - size.width);
  const y = lines.number(fields.shift(), 'y', 0, FIELD.height - size.height);
  if (marked) {
    const width = lines.number(fields.shift(), 'the width');
    const height = lines.number(fields.shift(), 'the height');
    if (width !== size.width || height !== size.height)
      lines.note('the size became the usual one of its kind');
  }
  const dx = lines.number(fields.shift(), 'dx', -MAX_SPEED, MAX_SPEED);
  const dy = lines.number(fields.shift(), 'dy', -MAX_SPEED, MAX_SPEED);
  return { x, y, dx, dy };
}

/** Reads `kind,magnitude,seconds` or `PowerUp,kind,duration,elapsed[,start]`. */
function readEffect(lines: Lines, field: string): Effect[] {
  const parts = field.split(',').map((part) => part.trim());
  const isPowerUp = isWord(parts[0], 'PowerUp');
  const [name, first, second, ...rest] = isPowerUp ? parts.slice(1) : parts;
  if (second === undefined || rest.filter(Boolean).length > (isPowerUp ? 1 : 0)) {
    lines.fail(`expected an effect such as Faster,5,20, but found ${quoted(field)}`);
  }
  const kind = wordAmong(name, kindsOf(effects));
  if (!kind) {
    lines.note(`an effect was dropped, since only ${kindsOf(effects).join(', ')} last here`);
    return [];
  }
  const seconds = (text: string | undefined) =>
    lines.number(text, "an effect's time", 0, arcadeLimits.timerSeconds);
  if (!isPowerUp) {
    const magnitude = lines.number(first, "an effect's magnitude", -MAX_SPEED, MAX_SPEED);
    return [{ kind, magnitude, ticksLeft: secondsToTicks(seconds(second)) }];
  }
  const ticksLeft = secondsToTicks(seconds(first) - seconds(second));
  if (ticksLeft > 0) return [{ kind, magnitude: effects[kind].magnitude, ticksLeft }];
  lines.note('an effect that had run out was dropped');
  return [];
}

export function readEffects(lines: Lines, fields: readonly string[]): Effect[] {
  const read = fields.filter(Boolean).flatMap((field) => readEffect(lines, field));
  const most = arcadeLimits.effectsPerObject;
  if (read.length > most) lines.note(`effects after the first ${most} were dropped`);
  return read.slice(0, most);
}
