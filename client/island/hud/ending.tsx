import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../../shared/protocol/errors.ts';
import { colourOfPlayer } from '../player-colour.ts';
import { type PlayProps, Portrait } from './parts.tsx';

const tallies = { kills: 'Kills', gathered: 'Gathered', built: 'Built', deaths: 'Falls' } as const;
const tallyKeys = Object.keys(tallies) as (keyof typeof tallies)[];
/** Long enough to watch the crystal break or the boss fall, and for a held button to be let go. */
const PAUSE_MS = 1400;

function Scores({ play }: PlayProps) {
  const { view } = play.moment.value;
  return (
    <table>
      <thead>
        <tr>
          <th>Keeper</th>
          {tallyKeys.map((key) => (
            <th key={key}>{tallies[key]}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {[...view.players.entries()].map(([id, player]) => (
          <tr key={id}>
            <th title={player.name}>
              <i style={{ background: colourOfPlayer(player) }} /> {player.name}
            </th>
            {tallyKeys.map((key) => (
              <td key={key}>{player[key].toLocaleString('en')}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The island's checkpoints are its dawns and the start of endless mode. Until the server has said which, neither is named. */
function placeOf(checkpoint: string | undefined): string {
  if (checkpoint === undefined) return 'the last checkpoint';
  return checkpoint.includes('endless') ? 'the start of endless mode' : 'the last dawn';
}

/** Not a modal dialog: the bar, the menu and chat stay within reach. */
export function Ending({ play }: PlayProps) {
  const { view, clock } = play.moment.value;
  const { shell, stranger } = play;
  const [shown, setShown] = useState(false);
  const [busy, setBusy] = useState(false);
  const [retryPoint, setRetryPoint] = useState<string>();
  useEffect(() => {
    if (shown) shell.retryPoint().then(setRetryPoint, () => {});
  }, [shell, shown]);
  useEffect(() => {
    const timer = setTimeout(() => setShown(true), PAUSE_MS);
    return () => clearTimeout(timer);
  }, []);
  if (!shown) return null;

  const won = view.outcome === 'won';
  const goOn = async () => {
    setBusy(true);
    await (won ? play.command('goEndless') : shell.retry().catch((error) => shell.toast(messageOf(error))));
    setBusy(false);
  };
  const back = placeOf(retryPoint);
  const when = `${clock.phase === 'night' ? 'night' : 'day'} ${clock.day}`;
  return (
    <section class={`island-ending panel ${view.outcome}`} aria-label={won ? 'Victory' : 'Defeat'}>
      <header>
        <Portrait of={won ? 'crystal' : 'crab'} />
        <h2>{won ? 'The island is safe!' : 'The crystal has fallen'}</h2>
        <p>
          {won ? 'Won' : 'Lost'} on {when}, on {view.difficulty}.
          <br />
          Enemies beaten: {view.kills}. Structures lost: {view.losses}.
        </p>
      </header>
      <div class="island-scores">
        <Scores play={play} />
      </div>
      {!won && !shell.isOwner && stranger?.visitor !== false && (
        <p class="muted">The owner of this world can take everyone back to {back}.</p>
      )}
      <div class="row">
        {stranger && (
          <button type="button" class="button primary" onClick={shell.findAnother}>
            Play again
          </button>
        )}
        {(won ? !stranger?.visitor : shell.isOwner) && (
          <button type="button" class={`button ${stranger ? '' : 'primary'}`} disabled={busy} onClick={goOn}>
            {won ? 'Go on in endless mode' : `Retry from ${back}`}
          </button>
        )}
        {!won && (
          <button type="button" class="button" onClick={shell.watchFall}>
            Watch how it fell
          </button>
        )}
        <button type="button" class="button" onClick={shell.quit}>
          Leave
        </button>
      </div>
    </section>
  );
}
