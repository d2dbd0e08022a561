// A save's thumbnail: the island's size, whether it is night, then the tiles round the crystal, three to a character.
import { CENTRE, tileAt, tileX, tileY } from './terrain.ts';

const previewMarks = ['nothing', 'nature', 'wall', 'building'] as const;
export type PreviewMark = (typeof previewMarks)[number];

export interface Preview {
  /** Of the island: see `coastRadius`. */
  size: number;
  night: boolean;
  marks: { tile: number; mark: PreviewMark }[];
}

const SPAN = 54;
const CORNER = CENTRE - SPAN / 2;
const HEAD = 2;
const ZERO = '0'.charCodeAt(0);

export function encodePreview(
  size: number,
  night: boolean,
  layers: Partial<Record<PreviewMark, readonly { tile: number }[]>>,
): string {
  const codes = new Array<number>((SPAN * SPAN) / 3).fill(ZERO);
  previewMarks.forEach((mark, bits) => {
    for (const { tile } of layers[mark] ?? []) {
      const column = tileX(tile) - CORNER;
      const row = tileY(tile) - CORNER;
      if (column < 0 || row < 0 || column >= SPAN || row >= SPAN) continue;
      const cell = row * SPAN + column;
      (codes[(cell / 3) | 0] as number) += bits << ((cell % 3) * 2);
    }
  });
  return `${size}${night ? 'n' : 'd'}${String.fromCharCode(...codes)}`;
}

export function decodePreview(preview: string): Preview {
  const marks: Preview['marks'] = [];
  for (let cell = 0; cell < SPAN * SPAN; cell++) {
    const bits = ((preview.charCodeAt(HEAD + ((cell / 3) | 0)) - ZERO) >> ((cell % 3) * 2)) & 3;
    const tile = tileAt(CORNER + (cell % SPAN), CORNER + Math.floor(cell / SPAN));
    if (bits > 0) marks.push({ tile, mark: previewMarks[bits] as PreviewMark });
  }
  return { size: Number(preview[0]) || 0, night: preview[1] === 'n', marks };
}
