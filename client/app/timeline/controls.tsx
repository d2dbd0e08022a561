import { Gamepad2, Pause, Play, SkipBack, SkipForward } from 'lucide-static';
import { formatPlayClock } from '../../../shared/protocol/play-clock.ts';
import { Button } from '../parts/button.tsx';
import { showDialog } from '../parts/dialogs.tsx';
import type { LookProps } from './looking-back.ts';
import { nameOf } from './marks.ts';
import { mayPlayOn, PlayOnDialog } from './play-on-dialog.tsx';
import { marksOn, skip, Track } from './track.tsx';

function Clock({ look }: LookProps) {
  const scale = look.scale.value;
  const { tick, position, revision } = look.playback.value;
  const marks = marksOn(scale);
  const save = marks.find((mark) => revision !== undefined && mark.revision === revision);
  const last = save ?? marks.findLast((mark) => mark.position <= position);
  return (
    <p class="timeline-clock">
      <b role="timer" aria-label="Time played">
        {formatPlayClock(tick, scale.timeline.tickRate)}
      </b>
      {last && <bdi>{last.position === position ? nameOf(last) : `after “${nameOf(last)}”`}</bdi>}
    </p>
  );
}

export function Controls({ look }: LookProps) {
  const isPlaying = look.speed.value > 0;
  const playOn = async () => {
    await look.pause();
    showDialog(<PlayOnDialog look={look} />);
  };
  return (
    <section class="timeline-controls" aria-label="Replay">
      <Track look={look} />
      <div class="timeline-buttons">
        <Button look="quiet square" icon={SkipBack} label="Previous mark" onClick={() => skip(look, -1)} />
        <Button
          look="square"
          icon={isPlaying ? Pause : Play}
          label={isPlaying ? 'Pause' : 'Play'}
          onClick={() => look.togglePlay()}
        />
        <Button look="quiet square" icon={SkipForward} label="Next mark" onClick={() => skip(look, 1)} />
        <button type="button" class="button quiet square" title="Speed" onClick={() => look.nextSpeed()}>
          <span class="unseen">Speed </span>
          {look.chosenSpeed.value}×
        </button>
      </div>
      <Clock look={look} />
      {mayPlayOn(look.world) && (
        <Button look="primary" icon={Gamepad2} label="Play on from here" onClick={playOn} />
      )}
    </section>
  );
}
