import { Check } from 'lucide-static';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import {
  type Difficulty,
  difficulties,
  kindsOf,
  levelPay,
  SKIN_PRICE,
  skins,
} from '../../../shared/arcade/content.ts';
import { messageOf } from '../../../shared/protocol/errors.ts';
import type { ScreenProps } from '../../ui/game-client.ts';
import { Icon } from '../../ui/icon.tsx';
import { playSound } from '../../ui/sound.ts';
import { shipArt } from '../art/ships.ts';
import { sounds } from '../play/sounds.ts';
import { type ArcadeSession, ownShip, secondsUntil } from '../session.ts';
import { Money, standings } from './gauges.tsx';
import { ShipPicture } from './pictures.tsx';

type Props = ScreenProps<ArcadeSession>;

interface PanelProps {
  title: string;
  note: string;
  /** The primary one gets the focus, so that Enter goes on. */
  buttons: ComponentChildren;
  children: ComponentChildren;
}

/** Not a dialog, because saving and inviting should stay in reach. */
function Panel({ title, note, buttons, children }: PanelProps) {
  const footer = useRef<HTMLElement>(null);
  useLayoutEffect(() => footer.current?.querySelector<HTMLElement>('.primary')?.focus(), []);
  return (
    <section class="arcade-panel" aria-label={title}>
      <h2>{title}</h2>
      <p>{note}</p>
      <div class="arcade-panel-body">{children}</div>
      <footer ref={footer}>{buttons}</footer>
    </section>
  );
}

function Results({ session: { view }, isPaid }: { session: ArcadeSession; isPaid: boolean }) {
  return (
    <table class="arcade-results">
      <thead>
        <tr>
          <th>Pilot</th>
          <th>This level</th>
          {isPaid && <th>Coins won</th>}
          <th>Total score</th>
        </tr>
      </thead>
      <tbody>
        {standings(view).map(({ id, ship, total }) => (
          <tr key={id} class={ship.present ? '' : 'away'}>
            <td>
              <ShipPicture skin={ship.skin} colour={ship.colour} /> <bdi>{ship.name}</bdi>{' '}
              {ship.ready && <Icon svg={Check} label="Ready" />}
            </td>
            <td>{ship.score}</td>
            {isPaid && (
              <td class="arcade-money">+{ship.score > 0 ? levelPay(view.difficulty, ship.score) : 0}</td>
            )}
            <td>{total}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Shop({ session, shell }: Props) {
  const ship = ownShip(session);
  return (
    <>
      <h3>
        Ships cost {SKIN_PRICE} coins
        <span>
          You have <Money coins={ship.coins} />
        </span>
      </h3>
      <div class="arcade-shop">
        {skins.map((skin, index) => {
          const isOwned = (ship.ownedSkins & (1 << index)) !== 0;
          const wear = () =>
            session.request('wear', { skin }).then(
              () => playSound(isOwned ? sounds.count : sounds.bought),
              (error) => shell.toast(messageOf(error)),
            );
          return (
            <button
              key={skin}
              type="button"
              aria-pressed={ship.skin === skin}
              disabled={!isOwned && ship.coins < SKIN_PRICE}
              onClick={wear}
            >
              <ShipPicture skin={skin} colour={ship.colour} />
              {shipArt(skin).name}
              <small class={isOwned ? '' : 'arcade-money'}>
                {ship.skin === skin ? 'Flying' : isOwned ? 'Yours' : 'Buy'}
              </small>
            </button>
          );
        })}
      </div>
    </>
  );
}

export function ShopPanel(props: Props) {
  const { session } = props;
  const { view } = session;
  const { ready } = ownShip(session);
  return (
    <Panel
      title={`Level ${view.clock.level - 1} cleared`}
      note={`Level ${view.clock.level} starts in ${secondsUntil(view, view.clock.endTick)} s, or when everyone is ready.`}
      buttons={
        <button type="button" class="button primary" onClick={() => session.send('ready', { ready: !ready })}>
          {ready ? 'Waiting for the others…' : 'Ready'}
        </button>
      }
    >
      <Results session={session} isPaid />
      <Shop {...props} />
    </Panel>
  );
}

/** After a victory it also offers the next harder difficulty, and after a defeat the next easier. */
export function EndPanel(props: Props) {
  const { session, shell } = props;
  const { view } = session;
  const { phase, level, endTick } = view.clock;
  const hasWon = phase === 'won';
  const order = kindsOf(difficulties);
  const other = order[order.indexOf(view.difficulty) + (hasWon ? 1 : -1)];
  const retry = (difficulty?: Difficulty) => () => session.send('retry', { difficulty });
  const defeat =
    phase === 'lost'
      ? `Level ${level} had ${secondsUntil(view, endTick)} s to go. You keep your coins and ships.`
      : 'The level goes on when a friend who is still flying comes back.';
  return (
    <Panel
      title={hasWon ? 'Victory!' : phase === 'lost' ? 'Game over' : 'Waiting for a rescue'}
      note={hasWon ? `You outlasted all ${level} levels on ${view.difficulty}.` : defeat}
      buttons={
        <>
          <button type="button" class="button primary" onClick={retry()}>
            {hasWon ? 'Play again' : 'Try again'}
          </button>
          {other && (
            <button type="button" class="button" onClick={retry(other)}>
              {hasWon ? 'Play' : 'Try'} on {other}
            </button>
          )}
          <button type="button" class="button quiet" onClick={() => shell.quit()}>
            Leave
          </button>
        </>
      }
    >
      <Results session={session} isPaid={hasWon} />
      {hasWon && <Shop {...props} />}
    </Panel>
  );
}
