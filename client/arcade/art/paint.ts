// Each of these paints one thing around the origin. Glow is slow, so the game paints each once, as a sprite.
import {
  type EnemyKind,
  FIELD,
  type ObstacleKind,
  obstacleSizes,
  type PowerUpKind,
  type Skin,
} from '../../../shared/arcade/content.ts';
import { enemyLooks, hueOf, ICE, INK, powerUpLooks } from './looks.ts';
import { COCKPIT, shipArt } from './ships.ts';

export type Pen = CanvasRenderingContext2D;

interface Style {
  fill?: string | CanvasGradient;
  stroke?: string;
  width?: number;
  glow?: string;
}

function paint(pen: Pen, shape: string | Path2D, { fill, stroke, width = 2.5, glow }: Style): void {
  const path = new Path2D(shape);
  const { a, b } = pen.getTransform();
  pen.save();
  // A shadow's blur is in the canvas's own pixels, whatever the transform.
  if (glow) Object.assign(pen, { shadowColor: glow, shadowBlur: 14 * Math.hypot(a, b) });
  Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth: width });
  pen.lineJoin = pen.lineCap = 'round';
  if (fill) pen.fill(path);
  if (stroke) pen.stroke(path);
  pen.restore();
}

function box(width: number, height: number, radius: number): Path2D {
  const path = new Path2D();
  path.roundRect(-width / 2, -height / 2, width, height, radius);
  return path;
}

export function paintShip(pen: Pen, skin: Skin, colour: string): void {
  const { hull, trim, trimColour } = shipArt(skin);
  const shade = pen.createLinearGradient(-1, 0, 1, 0);
  shade.addColorStop(0, '#ffffff22');
  shade.addColorStop(1, `${INK}38`);
  paint(pen, hull, { fill: colour, stroke: '#ffffff', width: 1.5, glow: colour });
  paint(pen, trim, { fill: trimColour, stroke: `${INK}66`, width: 1 });
  paint(pen, hull, { fill: shade });
  paint(pen, COCKPIT, { fill: INK });
}

export function paintEnemy(pen: Pen, kind: EnemyKind, isFrozen = false): void {
  const { body, face } = enemyLooks[kind];
  const colour = isFrozen ? ICE : enemyLooks[kind].colour;
  paint(pen, body, {
    fill: kind === 'GHOST' ? `${colour}33` : '#1c0a1e',
    stroke: colour,
    width: 3,
    glow: colour,
  });
  paint(pen, face, { fill: colour, glow: colour });
  if (isFrozen) paint(pen, box(58, 58, 10), { fill: `${ICE}44`, stroke: `${ICE}aa`, width: 1.5 });
}

export function paintPowerUp(pen: Pen, kind: PowerUpKind): void {
  const { colour, glyph } = powerUpLooks[kind];
  paint(pen, box(32, 32, 16), { fill: colour, stroke: '#ffffff', width: 2, glow: colour });
  paint(pen, glyph, { stroke: INK, fill: kind === 'HealthGainBig' || kind === 'Faster' ? INK : undefined });
}

export function paintObstacle(pen: Pen, kind: ObstacleKind, level: number): void {
  const { width, height } = obstacleSizes[kind];
  const tone = (lightness: number) => `hsl(${hueOf(level)} 45% ${lightness}%)`;
  paint(pen, box(width, height, 7), { fill: tone(24), stroke: tone(62), width: 2, glow: '#000000' });
  paint(pen, box(width - 13, height - 13, 4), { fill: tone(33) });
}

/** This one has its origin at the field's upper-left corner. */
export function paintWater(pen: Pen, level: number): void {
  const { width, height } = FIELD;
  const hue = hueOf(level);
  const light = pen.createRadialGradient(width / 2, height / 2, 40, width / 2, height / 2, width * 0.68);
  light.addColorStop(0, `hsl(${hue} 65% 19%)`);
  light.addColorStop(1, `hsl(${hue + 15} 70% 7%)`);
  pen.fillStyle = light;
  pen.fillRect(0, 0, width, height);
  // Depth contours, as on a chart.
  for (let ring = 1; ring <= 11; ring++) {
    const points = Array.from({ length: 120 }, (_, index) => {
      const angle = (index * Math.PI) / 60;
      const swell =
        Math.sin(angle * 3 + level * 2 + ring * 0.3) * 0.08 + Math.sin(angle * 5 - ring * 0.4) * 0.04;
      const radius = ring * 58 * (1 + swell);
      return `${width / 2 + Math.cos(angle) * radius * 1.15},${height / 2 + Math.sin(angle) * radius}`;
    });
    paint(pen, `M${points.join('L')}Z`, { stroke: `hsl(${hue} 90% 70% / 0.08)`, width: 1.5 });
  }
}
