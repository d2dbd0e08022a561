import { Users } from 'lucide-static';
import { type Keeper, mayVoteOn, tallyVotes } from '../../../shared/island/party.ts';
import { keepersIn } from '../../../shared/island/read-view.ts';
import { refusals } from '../../../shared/island/refusals.ts';
import type { PlayerView } from '../../../shared/island/view.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Icon } from '../../ui/icon.tsx';
import { EVERYONE } from '../mutes.ts';
import { colourOfPlayer } from '../player-colour.ts';
import type { PlayProps } from './parts.tsx';

interface RowProps extends PlayProps {
  keepers: Keeper[];
  keeper: Keeper;
}

function Vote({ play, keepers, keeper }: RowProps) {
  const { character } = play.session;
  const { tick } = play.view;
  const { count, needed } = tallyVotes(keepers, keeper, tick);
  const hasVoted = [...(keeper.stranger?.voters ?? [])].includes(character);
  const mayVote = keepers.some((own) => own.id === character && mayVoteOn(own, keeper, tick));
  return (
    <button
      type="button"
      class={`button small ${hasVoted ? 'danger' : ''}`}
      aria-pressed={hasVoted}
      disabled={!mayVote && !hasVoted}
      title={mayVote ? undefined : refusals.too_new}
      onClick={() => play.command('voteOut', { character: keeper.id, vote: !hasVoted })}
    >
      Vote out{count > 0 && ` ${count}/${needed}`}
    </button>
  );
}

function Row(props: RowProps) {
  const { play, keeper } = props;
  const { id, present, stranger } = keeper;
  const { mutes } = play.news;
  const player = play.view.players.get(id) as PlayerView;
  const isOwn = id === play.session.character;
  const facts = [isOwn && 'you', stranger?.visitor && 'visitor', present ? stranger?.idle && 'idle' : 'away'];
  return (
    <li aria-label={player.name}>
      <i style={{ background: colourOfPlayer(player) }} />
      <span>
        <bdi>{player.name}</bdi> <span class="muted">{facts.filter(Boolean).join(', ')}</span>
      </span>
      {!isOwn && (
        <button type="button" class="button small" onClick={() => mutes.toggle(id)}>
          {mutes.has(id) ? 'Unmute' : 'Mute'}
        </button>
      )}
      {!isOwn && stranger && !stranger.visitor && <Vote {...props} />}
    </li>
  );
}

export function Players({ play }: PlayProps) {
  const keepers = keepersIn(play.moment.value.view);
  const { mutes, refusals: refused } = play.news;
  const close = () => {
    play.panel.value = undefined;
  };
  return (
    <Dialog title="Players" class="island-players" onClose={close}>
      {/* The focus starts here, or a space bar that was held for gathering would press the first button. */}
      <ul tabIndex={-1} autofocus>
        {keepers.map((keeper) => (
          <Row key={keeper.id} play={play} keepers={keepers} keeper={keeper} />
        ))}
      </ul>
      <button type="button" class="button small" onClick={() => mutes.toggle(EVERYONE)}>
        {mutes.has(EVERYONE) ? 'Unmute the chat' : 'Mute all chat'}
      </button>
      {play.stranger?.visitor === false && (
        <p class="muted" role="status">
          {refused.value[0]?.text ??
            'It takes the votes of most players, and at least two, to put someone out. In your first minute you can vote only on others as new as you.'}
        </p>
      )}
    </Dialog>
  );
}

/** It stands out while anyone has votes against them. */
export function PlayersButton({ play }: PlayProps) {
  const isVoting = [...play.moment.value.view.strangers.values()].some(({ voters }) => voters.length > 0);
  const open = () => {
    play.panel.value = 'players';
  };
  return (
    <button
      type="button"
      class={`island-tool ${isVoting ? 'voting' : ''}`}
      title="Players: mute or vote (T)"
      onClick={open}
    >
      <Icon svg={Users} label="Players" />
    </button>
  );
}
