import type { ArcadePreview } from '../../shared/arcade/card.ts';
import {
  type EnemyKind,
  FIELD,
  type ObstacleKind,
  obstacleSizes,
  POWER_UP_SIZE,
  type PowerUpKind,
  powerUps,
  SHIP_SIZE,
} from '../../shared/arcade/content.ts';
import { colourOf } from './art/looks.ts';
import { paintEnemy, paintObstacle, paintPowerUp, paintShip, paintWater } from './art/paint.ts';

/** What moves is drawn larger than life, or it would be a speck on a card. */
const ENLARGED = 1.6;

export function drawThumbnail(canvas: HTMLCanvasElement, preview: string): void {
  const pen = canvas.getContext('2d');
  if (!pen) return;
  const { level, ships, objects } = JSON.parse(preview) as ArcadePreview;
  const [scaleX, scaleY] = [canvas.width / FIELD.width, canvas.height / FIELD.height];
  pen.setTransform(scaleX, 0, 0, scaleY, 0, 0);
  paintWater(pen, level);
  const moveTo = (x: number, y: number, zoom: number) => {
    const scale = Math.min(scaleX, scaleY) * zoom;
    pen.setTransform(scale, 0, 0, scale, x * scaleX, y * scaleY);
  };
  for (const [kind, x, y] of objects) {
    if (kind in obstacleSizes) {
      const { width, height } = obstacleSizes[kind as ObstacleKind];
      moveTo(x + width / 2, y + height / 2, 1);
      paintObstacle(pen, kind as ObstacleKind, level);
    } else if (kind in powerUps) {
      moveTo(x + POWER_UP_SIZE / 2, y + POWER_UP_SIZE / 2, ENLARGED);
      paintPowerUp(pen, kind as PowerUpKind);
    } else {
      moveTo(x + SHIP_SIZE / 2, y + SHIP_SIZE / 2, ENLARGED);
      paintEnemy(pen, kind as EnemyKind);
    }
  }
  for (const [skin, x, y, colour] of ships) {
    moveTo(x + SHIP_SIZE / 2, y + SHIP_SIZE / 2, ENLARGED * 1.3);
    paintShip(pen, skin, colourOf(colour));
  }
}
