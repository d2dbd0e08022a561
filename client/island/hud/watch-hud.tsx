import { useComputed } from '@preact/signals';
import { MessageCircle, MessageCircleOff } from 'lucide-static';
import { useEffect } from 'preact/hooks';
import { playerRules } from '../../../shared/island/content.ts';
import { CENTRE } from '../../../shared/island/terrain.ts';
import { Icon } from '../../ui/icon.tsx';
import { EVERYONE } from '../mutes.ts';
import { colourOfPlayer } from '../player-colour.ts';
import type { Spectator } from '../spectator.ts';
import { Chat } from './chat.tsx';
import { Clock } from './clock.tsx';
import { Minimap } from './minimap.tsx';
import { Headlines } from './notices.tsx';
import { keepFocus } from './parts.tsx';
import { Threat } from './standing.tsx';
import { Tools } from './tools.tsx';
import './watch.css';

interface SpectatorProps {
  spectator: Spectator;
}

const OUTCOMES = { playing: '', won: 'The island is safe!', lost: 'The crystal has fallen' };

/** A press on a player has the camera go along with them, and another frees it. */
function Keepers({ spectator }: SpectatorProps) {
  const { followed, moment } = spectator;
  const present = [...moment.value.view.players.entries()].filter(([, player]) => player.present);
  return (
    <div class="island-keepers">
      {present.length === 0 && <p class="glass">Nobody is on the island, so time stands still</p>}
      {present.map(([id, player]) => (
        <button
          key={id}
          type="button"
          class="glass"
          title={`Follow ${player.name}`}
          aria-pressed={followed.value === id}
          onClick={() => {
            followed.value = followed.value === id ? undefined : id;
          }}
        >
          <bdi>{player.name}</bdi>
          <i
            style={{
              background: colourOfPlayer(player),
              width: `${(player.health / playerRules.health) * 100}%`,
            }}
          />
        </button>
      ))}
    </div>
  );
}

function MuteChat({ spectator }: SpectatorProps) {
  const { mutes } = spectator.news;
  const isMuted = mutes.has(EVERYONE);
  const label = isMuted ? 'Unmute the chat' : 'Mute all chat';
  return (
    <button type="button" class="island-tool" title={label} onClick={() => mutes.toggle(EVERYONE)}>
      <Icon svg={isMuted ? MessageCircleOff : MessageCircle} label={label} />
    </button>
  );
}

export function WatchHud({ spectator }: SpectatorProps) {
  useEffect(
    () => spectator.news.say({ text: 'Drag to look around, or press a name to follow' }),
    [spectator],
  );
  const outcome = useComputed(() => OUTCOMES[spectator.moment.value.view.outcome]).value;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only keeps the focus off the buttons within
    <div class="island-hud" onMouseDown={keepFocus}>
      <div class="island-left">
        <Clock viewer={spectator} />
        <Threat viewer={spectator} onCrystal={() => spectator.lookAt({ x: CENTRE, y: CENTRE })} />
        <Chat viewer={spectator} />
      </div>
      <div class="island-right">
        <Minimap viewer={spectator} deed="look there" onPress={(place) => spectator.lookAt(place)} />
        <Tools viewer={spectator}>
          <MuteChat spectator={spectator} />
        </Tools>
      </div>
      {!outcome && <Headlines viewer={spectator} />}
      <div class="island-bottom">
        {outcome && <h2 class="island-outcome glass">{outcome}</h2>}
        <Keepers spectator={spectator} />
      </div>
    </div>
  );
}
