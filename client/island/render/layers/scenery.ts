import { CENTRE, islandRadii, PLAZA_RADIUS } from '../../../../shared/island/terrain.ts';
import type { Brush } from '../brush.ts';
import { scatter } from '../easing.ts';
import { flowers, gull, tuft } from '../models/nature.ts';

const PETALS = [0xffffff, 0xffe066, 0xff9ec4, 0xc9b0ff];
const GULLS = 3;
const GRASS_FROM_SHORE = 3.2;

const plants = Array.from({ length: 900 }, (_, index) => {
  const angle = scatter(index + 0.5) * Math.PI * 2;
  const reach =
    PLAZA_RADIUS + 0.3 + Math.sqrt(scatter(index + 0.25)) * (Math.max(...islandRadii) - PLAZA_RADIUS);
  return { x: CENTRE + Math.cos(angle) * reach, y: CENTRE + Math.sin(angle) * reach, index };
});

/** Grass, flowers, gulls and fireflies: what the rules know nothing of. */
export function drawScenery(brush: Brush): void {
  const { idleSeconds: time, sky } = brush;
  const sparse = !sky.sun.castShadow;
  for (const { x, y, index } of plants) {
    if (!brush.camera.sees(x, y) || (sparse && index % 3 > 0)) continue;
    const scale = Math.min(1, -brush.depthAt(x, y) - GRASS_FROM_SHORE);
    if (scale <= 0) continue;
    const tint = PETALS[(index >> 2) % PETALS.length];
    brush.model(index % 4 ? tuft : flowers, { x, y, scale, heading: index, tint, phase: time * 2 + x });
    if (index % 9 > 0 || sky.darkness === 0) continue;
    const blink = Math.max(0, Math.sin(time * 1.3 + index));
    brush.glows.add(
      x + Math.sin(time * 0.5 + index),
      y + Math.cos(time * 0.4 + index),
      0.9,
      0.16,
      0xd8ff70,
      blink * sky.darkness,
    );
  }
  for (let index = 0; index < GULLS && sky.darkness < 0.9; index++) {
    const angle = time * (0.09 + index * 0.012) + index * 2.2;
    const reach = 10 + index * 2 + brush.islandSize * 2 + sky.darkness * 40;
    const [x, y] = [CENTRE + Math.cos(angle) * reach, CENTRE + Math.sin(angle) * reach];
    brush.model(gull, {
      x,
      y,
      height: 4,
      heading: angle + Math.PI / 2,
      scale: 0.8,
      stretch: 1 + Math.sin(time * 6 + index) * 0.3,
    });
  }
}
