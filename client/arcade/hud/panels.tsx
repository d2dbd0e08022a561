import { Check } from 'lucide-static';
import { useState } from 'preact/hooks';
import { type Difficulty, difficulties, kindsOf, SKIN_PRICE, skins } from '../../../shared/arcade/content.ts';
import type { ArcadeView } from '../../../shared/arcade/view.ts';
import { messageOf } from '../../../shared/protocol/errors.ts';
import type { ScreenProps } from '../../ui/game-client.ts';
import { Icon } from '../../ui/icon.tsx';
import { playSound } from '../../ui/sound.ts';
import { shipArt } from '../art/ships.ts';
import { sounds } from '../play/sounds.ts';
import { type ArcadeSession, type Moment, secondsUntil } from '../session.ts';
import { Money, standings } from './gauges.tsx';
import { Panel } from './panel.tsx';
import { ShipPicture } from './pictures.tsx';

interface Props extends ScreenProps<ArcadeSession> {
  moment: Moment;
}

/** Nobody has been paid after a defeat, nor in the shop at which an imported save opens. */
const wasPaid = ({ players }: ArcadeView) => [...players.values()].some(({ coinsWon }) => coinsWon > 0);

function Results({ moment: { view } }: { moment: Moment }) {
  // The list keeps its first height, so that a friend who joins moves no button under a pointer.
  const [rows] = useState(view.players.size);
  const isPaid = wasPaid(view);
  const hasLevelScore = isPaid || view.clock.phase !== 'shop';
  return (
    <div class="arcade-results" style={{ '--rows': rows }}>
      <table>
        <thead>
          <tr>
            <th>Pilot</th>
            {hasLevelScore && <th>This level</th>}
            {isPaid && <th>Coins won</th>}
            <th>Total score</th>
          </tr>
        </thead>
        <tbody>
          {standings(view).map(({ id, ship, total }) => (
            <tr key={id} class={ship.present ? '' : 'away'}>
              <td>
                <ShipPicture skin={ship.skin} colour={ship.colour} />{' '}
                {ship.ready && <Icon svg={Check} label="Ready" />} <bdi>{ship.name}</bdi>
              </td>
              {hasLevelScore && <td>{ship.score}</td>}
              {isPaid && <td class="arcade-money">+{ship.coinsWon}</td>}
              <td>{total}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Shop({ moment: { ship }, session, shell }: Props) {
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
              // It can still be pressed, and the refusal then says why it cannot be bought.
              class={isOwned || ship.coins >= SKIN_PRICE ? '' : 'too-dear'}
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
  const { moment, session, shell } = props;
  const { view, ship, isPaused } = moment;
  const { level, endTick } = view.clock;
  const toggleReady = () =>
    session.request('ready', { ready: !ship.ready }).catch((error) => shell.toast(messageOf(error)));
  return (
    <Panel
      shell={shell}
      title={wasPaid(view) ? `Level ${level - 1} cleared` : `Before level ${level}`}
      note={
        <>
          Level {level} starts in <span class="arcade-seconds">{secondsUntil(view, endTick)}</span> s, or when
          everyone is ready.
        </>
      }
      buttons={
        <button type="button" class="button primary arcade-ready" onClick={toggleReady}>
          {!ship.ready ? 'Ready' : isPaused ? 'Ready, but paused' : 'Waiting for the others…'}
        </button>
      }
    >
      <Results moment={moment} />
      <Shop {...props} />
    </Panel>
  );
}

/** After a victory it also offers the next harder difficulty, and after a defeat the next easier. */
export function EndPanel(props: Props) {
  const { moment, session, shell } = props;
  const { view } = moment;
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
      shell={shell}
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
          {phase === 'lost' && (
            <button type="button" class="button" onClick={shell.watchFall}>
              Watch how it fell
            </button>
          )}
          <button type="button" class="button quiet" onClick={() => shell.quit()}>
            Leave
          </button>
        </>
      }
    >
      <Results moment={moment} />
      {hasWon && <Shop {...props} />}
    </Panel>
  );
}
