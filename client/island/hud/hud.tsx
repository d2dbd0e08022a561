import { useComputed } from '@preact/signals';
import { MessageCircle } from 'lucide-static';
import { useEffect } from 'preact/hooks';
import { CRYSTAL_TILE, tileAt } from '../../../shared/island/terrain.ts';
import { Icon } from '../../ui/icon.tsx';
import { isRepeatClick } from '../../ui/taps.ts';
import type { Controls } from '../input/controls.ts';
import { Chat, ChatField } from './chat.tsx';
import { CallNight, Clock } from './clock.tsx';
import { Ending } from './ending.tsx';
import { Hotbar } from './hotbar.tsx';
import { Inspector } from './inspector.tsx';
import { Minimap } from './minimap.tsx';
import { Fallen, Headlines, HintLine, Idle, Refusals, Vignette } from './notices.tsx';
import { keepFocus, type PlayProps } from './parts.tsx';
import { Players, PlayersButton } from './players.tsx';
import { Shop } from './shop.tsx';
import { Resources, Threat, Vitals } from './standing.tsx';
import { Tools } from './tools.tsx';
import { TouchControls } from './touch.tsx';
import './layout.css';
import './labels.css';
import './standing.css';
import './hotbar.css';
import './card.css';
import './notices.css';
import './shop.css';
import './players.css';
import './ending.css';
import './phone.css';

function ChatButton({ play }: PlayProps) {
  const chat = () => {
    play.panel.value = 'chat';
  };
  return (
    <button type="button" class="island-tool" title="Chat (Enter)" onClick={chat}>
      <Icon svg={MessageCircle} label="Chat" />
    </button>
  );
}

/**
 * A double click is one press, unless its button has `data-repeats`. Its second click would buy again, or land
 * on a button that the first has brought up.
 */
function dropRepeatClick(event: MouseEvent): void {
  if (isRepeatClick(event) && !(event.target as Element).closest('[data-repeats]')) event.stopPropagation();
}

export function Hud({ play, controls }: PlayProps & { controls: Controls }) {
  const playing = useComputed(() => play.moment.value.view.outcome === 'playing').value;
  const touch = play.usesTouch.value;
  useEffect(() => play.news.welcome(play.moment.peek(), play.stranger !== undefined), [play]);
  // The stick goes when the game ends, and could not be let go.
  useEffect(() => {
    if (!playing) controls.releaseAll();
  }, [playing, controls]);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only keeps the focus off the buttons within
    <div
      class={`island-hud ${touch ? 'touch' : ''}`}
      onMouseDown={keepFocus}
      onClickCapture={dropRepeatClick}
    >
      <Vignette play={play} />
      <div class="island-left">
        <Clock viewer={play}>
          <CallNight play={play} />
        </Clock>
        <Resources play={play} />
        <Vitals play={play} />
        <Threat viewer={play} onCrystal={() => play.select(CRYSTAL_TILE)} />
        <Chat viewer={play}>{play.panel.value === 'chat' && <ChatField play={play} />}</Chat>
      </div>
      <div class="island-right">
        <Minimap
          viewer={play}
          deed="ping"
          onPress={({ x, y }) => play.command('ping', { tile: tileAt(x, y) })}
        />
        <Tools viewer={play}>
          <ChatButton play={play} />
          <PlayersButton play={play} />
        </Tools>
      </div>
      {playing && <Headlines viewer={play} />}
      {playing && <Fallen play={play} />}
      {playing ? (
        <div class="island-bottom">
          <Refusals play={play} />
          <Idle play={play} />
          <HintLine play={play} />
          <Inspector play={play} />
          {touch && <TouchControls controls={controls} />}
          <Hotbar play={play} />
        </div>
      ) : (
        <Ending play={play} />
      )}
      {play.panel.value === 'shop' && <Shop play={play} />}
      {play.panel.value === 'players' && <Players play={play} />}
    </div>
  );
}
