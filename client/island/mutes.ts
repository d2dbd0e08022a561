import type { IslandView } from '../../shared/island/view.ts';
import { remembered } from '../ui/settings.ts';

const MOST_REMEMBERED = 100;
/** Stands for a character, to mute the chat of all but oneself. */
export const EVERYONE = '*';

const muted = remembered('island-mutes', { keys: [] as string[] });

interface Place {
  worldId: string;
  view: IslandView;
  character: string | undefined;
}

/** Whom this browser does not want to hear in one world. It outlasts a reload, and a change of the speaker's name. */
export class Mutes {
  constructor(private readonly session: Place) {}

  has(character: string): boolean {
    return muted.value.keys.includes(this.#keyOf(character));
  }

  silences(speaker: string): boolean {
    return speaker !== this.session.character && (this.has(EVERYONE) || this.has(speaker));
  }

  toggle(character: string): void {
    const key = this.#keyOf(character);
    const others = muted.value.keys.filter((each) => each !== key);
    muted.value = { keys: this.has(character) ? others : [...others, key].slice(-MOST_REMEMBERED) };
  }

  /** A stranger's seat passes to others, who have done nothing to be muted for. */
  #keyOf(character: string): string {
    const { worldId, view } = this.session;
    return [worldId, character, view.strangers.get(character)?.sinceTick].join(' ');
  }
}
