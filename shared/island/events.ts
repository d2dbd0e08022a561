import type { Phase } from './clock.ts';

/** Only rare things are events. Hits, shots, deaths and gains show as changes of the view. */
export type IslandEvent =
  | { type: 'phase'; phase: Phase; day: number }
  /** The warning at dusk. Each bearing is a facing, from the crystal to where enemies will land. */
  | { type: 'wave'; day: number; size: number; bearings: number[]; boss: boolean }
  | { type: 'boss' }
  /** The last enemy of a wave is dead. */
  | { type: 'cleared'; day: number }
  | { type: 'island'; change: 'grew' | 'sank'; size: number }
  /** What quarries and wood cutters paid each player at dawn. */
  | { type: 'income'; gold: number; wood: number; stone: number }
  | { type: 'died'; character: string; goldLost: number }
  | { type: 'outcome'; outcome: 'won' | 'lost' }
  /** A stranger has been given a seat. */
  | { type: 'arrived'; character: string }
  /** A vote that does not yet put its target out. */
  | { type: 'vote'; character: string; target: string; count: number; needed: number }
  /** A stranger's seat has been freed, so the view no longer has their name. */
  | { type: 'unseated'; character: string; name: string; why: Unseating }
  | { type: 'ping'; character: string; tile: number }
  | { type: 'chat'; character: string; text: string };

export type Unseating = 'voted' | 'idle' | 'absent';

export const outcomes = ['playing', 'won', 'lost'] as const;
export type Outcome = (typeof outcomes)[number];
