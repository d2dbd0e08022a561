import { Skull, Sparkle, Swords, Trophy } from 'lucide-static';
import type { Mark } from '../../net/index.ts';
import { SAVE_KINDS } from '../saves/history-dialog.tsx';

/** Where marks crowd, those of a kind that comes earlier here keep their icons. */
const LOOKS: Record<string, { icon: string; label?: string }> = {
  defeat: { icon: Skull },
  victory: { icon: Trophy },
  named: SAVE_KINDS.named,
  kept: SAVE_KINDS.kept,
  checkpoint: SAVE_KINDS.checkpoint,
  wave: { icon: Swords },
  rollback: SAVE_KINDS.rollback,
  event: { icon: Sparkle },
  manual: SAVE_KINDS.manual,
  automatic: SAVE_KINDS.automatic,
};
const KINDS = Object.keys(LOOKS);

/** A game may use any word as a kind. */
export const kindOf = ({ kind }: Mark): string => (KINDS.includes(kind) ? kind : 'event');
export const iconOf = (mark: Mark): string => LOOKS[kindOf(mark)]?.icon as string;
export const nameOf = (mark: Mark): string => mark.name || (LOOKS[kindOf(mark)]?.label ?? '');

/** Those that have room for an icon, when each needs `gap` of the track. Among equals the newer wins. */
export function spacedOut(marks: Mark[], placeOf: (mark: Mark) => number, gap: number): Set<Mark> {
  const shown: Mark[] = [];
  for (const mark of marks.toReversed().sort((a, b) => KINDS.indexOf(kindOf(a)) - KINDS.indexOf(kindOf(b))))
    if (shown.every((other) => Math.abs(placeOf(other) - placeOf(mark)) >= gap)) shown.push(mark);
  return new Set(shown);
}
