import type { PreviewMark } from '../../shared/island/preview.ts';
import { CENTRE, coastRadius, isLand, tileX, tileY } from '../../shared/island/terrain.ts';

export interface Chart {
  size: number;
  night: boolean;
  marks: Iterable<{ tile: number; mark: PreviewMark }>;
}

const palettes = {
  day: {
    sea: '#1673b8',
    shelf: '#1fa9cc',
    shallows: '#6fe0d2',
    sand: '#f6e0a6',
    grass: '#79c554',
    nature: '#2f8a4a',
    wall: '#f4efe4',
    building: '#e2493b',
  },
  night: {
    sea: '#0d1f4d',
    shelf: '#123268',
    shallows: '#1d5a86',
    sand: '#6d7399',
    grass: '#2c5560',
    nature: '#183a45',
    wall: '#c3c8e6',
    building: '#ffb347',
  },
};
const COAST_POINTS = 64;

/** How many tiles of sea and land a chart shows from the crystal to its nearer edge. */
export const chartReach = (size: number): number => coastRadius(size, 0, 1) * 1.1 + 4;

/** The island from above, for the minimap and for a save's card. It leaves the context in tiles, for more to be drawn. */
export function drawChart(context: CanvasRenderingContext2D, { size, night, marks }: Chart): void {
  const { width, height } = context.canvas;
  const palette = palettes[night ? 'night' : 'day'];
  const scale = Math.min(width, height) / 2 / chartReach(size);
  context.resetTransform();
  context.fillStyle = palette.sea;
  context.fillRect(0, 0, width, height);
  context.setTransform(scale, 0, 0, scale, width / 2 - CENTRE * scale, height / 2 - CENTRE * scale);
  const fill = (colour: string, trace: () => void) => {
    context.fillStyle = colour;
    context.beginPath();
    trace();
    context.fill();
  };

  const bands = [
    [palette.shelf, 4.5],
    [palette.shallows, 2.2],
    [palette.sand, 1],
    [palette.grass, -1.2],
  ] as const;
  for (const [colour, beyond] of bands) {
    fill(colour, () => {
      for (let point = 0; point < COAST_POINTS; point++) {
        const angle = (point / COAST_POINTS) * Math.PI * 2;
        const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
        const reach = coastRadius(size, dx, dy) + beyond;
        context.lineTo(CENTRE + dx * reach, CENTRE + dy * reach);
      }
    });
  }
  for (const { tile, mark } of marks) {
    if (!isLand(size, tile)) continue;
    const [x, y] = [tileX(tile), tileY(tile)];
    if (mark === 'nature') fill(palette.nature, () => context.arc(x, y, 0.5, 0, Math.PI * 2));
    else if (mark !== 'nothing') fill(palette[mark], () => context.rect(x - 0.52, y - 0.52, 1.04, 1.04));
  }
  for (const [colour, reach] of [
    ['#ffffff', 1.7],
    ['#22c8f5', 1.15],
  ] as const) {
    fill(colour, () => {
      for (const [dx, dy] of [
        [0, -1],
        [0.7, 0],
        [0, 1],
        [-0.7, 0],
      ] as const)
        context.lineTo(CENTRE + dx * reach, CENTRE + dy * reach);
    });
  }
}
