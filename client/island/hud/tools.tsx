import { Volume2, VolumeX, ZoomOut } from 'lucide-static';
import type { RenderableProps } from 'preact';
import { Icon } from '../../ui/icon.tsx';
import { settings } from '../../ui/settings.ts';
import { toggleSound } from '../input/keyboard.ts';
import type { ViewerProps } from './parts.tsx';

const WIDE_ZOOM = 1.6;

/** The buttons under the map. The children come first. */
export function Tools({ viewer, children }: RenderableProps<ViewerProps>) {
  const { muted } = settings.value;
  const zoom = () => {
    viewer.zoom = viewer.zoom > 1 ? 1 : WIDE_ZOOM;
  };
  return (
    <div class="island-tools glass">
      {children}
      <button type="button" class="island-tool" title="Zoom (wheel)" data-repeats onClick={zoom}>
        <Icon svg={ZoomOut} label="Zoom" />
      </button>
      <button type="button" class="island-tool" title="Mute (M)" data-repeats onClick={toggleSound}>
        <Icon svg={muted ? VolumeX : Volume2} label={muted ? 'Unmute' : 'Mute'} />
      </button>
    </div>
  );
}
