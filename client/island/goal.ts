import { dayAt } from '../../shared/island/clock.ts';
import { enemyTypes } from '../../shared/island/content.ts';
import type { IslandView } from '../../shared/island/view.ts';

const BOSS = enemyTypes.boss.title;

/** What the whole game asks of a newcomer. */
export const goalOf = ({ days }: IslandView): string =>
  days
    ? `Build by day, hold out, and beat the ${BOSS} of night ${days}`
    : 'Build by day, and hold out as long as you can';

/** What is left to do, from the dusk of the campaign's last night. Each night after that brings one more boss. */
export function finalGoalOf({ days, wave, enemies, clock, tick, outcome }: IslandView): string | undefined {
  if (!days || outcome !== 'playing' || (wave.day < days && dayAt(clock, tick) <= days)) return undefined;
  const bosses = [...enemies.values()].filter(({ kind }) => kind === 'boss').length + Number(wave.boss);
  return `Beat ${bosses > 1 ? 'every' : 'the'} ${BOSS} to win`;
}
