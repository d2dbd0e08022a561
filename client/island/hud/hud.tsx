import { useComputed } from '@preact/signals';
import { MessageCircle, Volume2, VolumeX, ZoomOut } from 'lucide-static';
import { useEffect } from 'preact/hooks';
import { Icon } from '../../ui/icon.tsx';
import { settings } from '../../ui/settings.ts';
import { isRepeatClick } from '../../ui/taps.ts';
import type { Controls } from '../input/controls.ts';
import { toggleSound } from '../input/keyboard.ts';
import { Chat } from './chat.tsx';
import { Clock } from './clock.tsx';
import { Ending } from './ending.tsx';
import { Hotbar } from './hotbar.tsx';
import { Inspector } from './inspector.tsx';
import { Minimap } from './minimap.tsx';
import { Fallen, Headlines, HintLine, Refusals, Vignette } from './notices.tsx';
import type { PlayProps } from './parts.tsx';
import { Shop } from './shop.tsx';
import { Resources, Threat, Vitals } from './standing.tsx';
import { TouchControls } from './touch.tsx';
import './layout.css';
import './labels.css';
import './standing.css';
import './hotbar.css';
import './card.css';
import './notices.css';
import './shop.css';
import './ending.css';
import './phone.css';

const WIDE_ZOOM = 1.6;

function Tools({ play }: PlayProps) {
  const { muted } = settings.value;
  const chat = () => {
    play.panel.value = 'chat';
  };
  const zoom = () => {
    play.zoom = play.zoom > 1 ? 1 : WIDE_ZOOM;
  };
  return (
    <div class="island-tools glass">
      <button type="button" class="island-tool" title="Chat (Enter)" onClick={chat}>
        <Icon svg={MessageCircle} label="Chat" />
      </button>
      <button type="button" class="island-tool" title="Zoom (wheel)" data-repeats onClick={zoom}>
        <Icon svg={ZoomOut} label="Zoom" />
      </button>
      <button type="button" class="island-tool" title="Mute (M)" data-repeats onClick={toggleSound}>
        <Icon svg={muted ? VolumeX : Volume2} label={muted ? 'Unmute' : 'Mute'} />
      </button>
    </div>
  );
}

/** A clicked button must not keep the focus, or the space bar would press it instead of swinging. */
function keepFocus(event: MouseEvent): void {
  if ((event.target as Element).closest('button')) event.preventDefault();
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
  useEffect(() => play.news.welcome(play.moment.peek()), [play]);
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
        <Clock play={play} />
        <Resources play={play} />
        <Vitals play={play} />
        <Threat play={play} />
        <Chat play={play} />
      </div>
      <div class="island-right">
        <Minimap play={play} />
        <Tools play={play} />
      </div>
      {playing && <Headlines play={play} />}
      {playing && <Fallen play={play} />}
      {playing ? (
        <div class="island-bottom">
          <Refusals play={play} />
          <HintLine play={play} />
          <Inspector play={play} />
          {touch && <TouchControls controls={controls} />}
          <Hotbar play={play} />
        </div>
      ) : (
        <Ending play={play} />
      )}
      {play.panel.value === 'shop' && <Shop play={play} />}
    </div>
  );
}
