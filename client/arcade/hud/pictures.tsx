import type { EnemyKind, PowerUpKind, Skin } from '../../../shared/arcade/content.ts';
import { colourOf, enemyLooks, INK, powerUpLooks } from '../art/looks.ts';
import { COCKPIT, shipArt } from '../art/ships.ts';

const frame = { class: 'arcade-picture', viewBox: '-31 -31 62 62', 'stroke-linejoin': 'round' } as const;

export function ShipPicture({ skin, colour }: { skin: Skin; colour: number }) {
  const { hull, trim, trimColour } = shipArt(skin);
  return (
    <svg {...frame} aria-hidden="true">
      <path d={hull} fill={colourOf(colour)} stroke="#ffffff" stroke-width="1.5" />
      <path d={trim} fill={trimColour} stroke={`${INK}66`} />
      <path d={COCKPIT} fill={INK} />
    </svg>
  );
}

export function EnemyPicture({ kind }: { kind: EnemyKind }) {
  const { body, face, colour } = enemyLooks[kind];
  return (
    <svg {...frame} aria-hidden="true">
      <path d={body} fill="none" stroke={colour} stroke-width="4" />
      <path d={face} fill={colour} />
    </svg>
  );
}

export function PowerUpPicture({ kind }: { kind: PowerUpKind }) {
  const { glyph, colour } = powerUpLooks[kind];
  return (
    <svg {...frame} viewBox="-17 -17 34 34" aria-hidden="true">
      <circle r="16" fill={colour} />
      <path d={glyph} fill="none" stroke={INK} stroke-width="2.5" stroke-linecap="round" />
    </svg>
  );
}
