import { Lightbulb } from 'lucide-static';
import { playerRules } from '../../../shared/island/content.ts';
import { TICKS_PER_SECOND } from '../../../shared/protocol/time.ts';
import { Icon } from '../../ui/icon.tsx';
import type { PlayProps, ViewerProps } from './parts.tsx';

export function Headlines({ viewer }: ViewerProps) {
  return (
    <div class="island-headlines" aria-live="polite">
      {viewer.news.headlines.value.map(({ id, title, detail, tone }) => (
        <div key={id} class={tone}>
          <h2>{title}</h2>
          {detail && <p>{detail}</p>}
        </div>
      ))}
    </div>
  );
}

export function Refusals({ play }: PlayProps) {
  return (
    <div class="island-refusals" aria-live="assertive">
      {play.news.refusals.value.map(({ id, text }) => (
        <p key={id}>{text}</p>
      ))}
    </div>
  );
}

export function HintLine({ play }: PlayProps) {
  const hint = play.hints.current.value;
  if (!hint || play.selected.value !== undefined || (play.tool.value && !hint.slot)) return null;
  const pieces = (play.usesTouch.value ? hint.touch : hint.keys).split(/\[(.)\]/);
  return (
    <aside key={hint.id} class="island-hint" aria-label="Hint">
      <Icon svg={Lightbulb} />
      <p>{pieces.map((piece, index) => (index % 2 ? <kbd key={index}>{piece}</kbd> : piece))}</p>
      <button type="button" class="button quiet small" onClick={() => play.hints.learn(hint.id)}>
        Skip
      </button>
    </aside>
  );
}

export function Fallen({ play }: PlayProps) {
  const { view, me } = play.moment.value;
  if (me.health > 0) return null;
  const seconds = Math.max(0, Math.ceil((me.respawnTick - view.tick) / TICKS_PER_SECOND));
  return <p class="island-fallen glass">You fell. Back at the crystal in {seconds}</p>;
}

/** Warns a stranger who does nothing while others play. */
export function Idle({ play }: PlayProps) {
  const { view, me } = play.moment.value;
  const hasCompany = [...view.players.values()].some((player) => player.present && player !== me);
  if (!play.stranger?.idle || !hasCompany) return null;
  return <p class="island-idle glass">You are idle. Move, or your seat will go to someone else</p>;
}

/** Darkens the corners at night, and reddens them when the player is close to falling. */
export function Vignette({ play }: PlayProps) {
  const { me, clock } = play.moment.value;
  return <div class={`island-vignette ${me.health < playerRules.health / 3 ? 'hurt' : clock.phase}`} />;
}
