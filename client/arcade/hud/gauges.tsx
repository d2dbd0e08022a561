import { Coins, Heart } from 'lucide-static';
import {
  effects,
  enemySpeeds,
  FULL_HEALTH,
  kindsOf,
  LEVEL_SECONDS,
  powerUps,
} from '../../../shared/arcade/content.ts';
import { levels } from '../../../shared/arcade/levels.ts';
import type { ArcadeView } from '../../../shared/arcade/view.ts';
import { secondsToTicks } from '../../../shared/protocol/time.ts';
import { Icon } from '../../ui/icon.tsx';
import { enemyLooks, LOW_HEALTH, powerUpLooks } from '../art/looks.ts';
import { endTickOf, type Moment, secondsUntil } from '../session.ts';
import { EnemyPicture, PowerUpPicture, ShipPicture } from './pictures.tsx';

const HURRY_SECONDS = 10;

const Bar = ({ share, colour }: { share: number; colour?: string }) => (
  <span class="arcade-bar">
    <span style={{ scale: `${Math.min(1, share)} 1`, background: colour }} />
  </span>
);

export const Money = ({ coins }: { coins: number }) => (
  <span class="arcade-money">
    <Icon svg={Coins} label="Coins" /> {coins}
  </span>
);

export function Clock({ moment: { view } }: { moment: Pick<Moment, 'view'> }) {
  const { level, phase, endTick } = view.clock;
  const seconds = phase === 'shop' || phase === 'countdown' ? LEVEL_SECONDS : secondsUntil(view, endTick);
  return (
    <header class="arcade-clock">
      <span role="timer" aria-label="Seconds left" class={seconds <= HURRY_SECONDS ? 'ending' : ''}>
        {seconds}
      </span>
      <div>
        <h1>
          Level {level} <small>of {levels.length}</small>
        </h1>
        <Bar share={seconds / LEVEL_SECONDS} />
        <p>
          {levels[level - 1]?.name}, {view.difficulty}
        </p>
      </div>
    </header>
  );
}

export function ShipStatus({ moment: { view, ship } }: { moment: Moment }) {
  const timers = kindsOf(effects)
    .map((kind) => {
      // A Freeze is on the enemies, but it is the player who wants to know when it ends.
      const holders = kind === 'Freeze' ? [ship, ...view.enemies.values()] : [ship];
      return { kind, endTick: Math.max(...holders.map((holder) => endTickOf(holder, kind))) };
    })
    .filter(({ endTick }) => endTick > view.tick);
  return (
    <section class="arcade-status" aria-label="Your ship">
      <p class={`arcade-health ${ship.health <= LOW_HEALTH ? 'low' : ''}`}>
        <Icon svg={Heart} label="Health" />
        <Bar share={ship.health / FULL_HEALTH} />
        <b>{ship.health}</b>
      </p>
      <p class="arcade-tally">
        <span>
          Score <b>{ship.score}</b>
        </span>
        <Money coins={ship.coins} />
      </p>
      <ul aria-label="Effects">
        {timers.map(({ kind, endTick }) => (
          <li key={kind}>
            <PowerUpPicture kind={kind} />
            <span class="arcade-effect">
              {powerUpLooks[kind].name}
              <Bar
                share={(endTick - view.tick) / secondsToTicks(effects[kind].seconds)}
                colour={powerUpLooks[kind].colour}
              />
            </span>
            <b>{secondsUntil(view, endTick)}</b>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** Best first. A finished level's score is in the total already. */
export function standings({ players, clock }: ArcadeView) {
  const isBanked = clock.phase === 'shop' || clock.phase === 'won';
  return [...players]
    .map(([id, ship]) => ({ id, ship, total: ship.totalScore + (isBanked ? 0 : ship.score) }))
    .sort((a, b) => b.total - a.total);
}

export function Scoreboard({
  moment: { view, character },
}: {
  moment: { view: ArcadeView; character?: string };
}) {
  return (
    <ol class="arcade-scores" aria-label="Scores">
      {standings(view).map(({ id, ship, total }) => (
        <li key={id} class={`${id === character ? 'own' : ''} ${ship.present ? '' : 'away'}`}>
          <ShipPicture skin={ship.skin} colour={ship.colour} />
          <span class="arcade-name">
            <bdi>{ship.name}</bdi>
            {ship.present ? <Bar share={ship.health / FULL_HEALTH} /> : <small> away</small>}
          </span>
          <b>{total}</b>
        </li>
      ))}
    </ol>
  );
}

export const Legend = () => (
  <aside class="arcade-legend">
    <h2>Dodge</h2>
    {kindsOf(enemySpeeds).map((kind) => (
      <p key={kind}>
        <EnemyPicture kind={kind} />
        <span>
          {enemyLooks[kind].name} <small>{enemyLooks[kind].does}</small>
        </span>
      </p>
    ))}
    <h2>Collect</h2>
    {kindsOf(powerUps).map((kind) => (
      <p key={kind}>
        <PowerUpPicture kind={kind} /> {powerUpLooks[kind].name}
      </p>
    ))}
  </aside>
);
