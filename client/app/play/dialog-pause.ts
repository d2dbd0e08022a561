import { signal } from '@preact/signals';
import type { Session } from '../../net/index.ts';

/** Someone who plays alone expects the world to wait while a dialog is open. This makes that pause, and ends only that. */
export class DialogPause {
  /** The player's pause is one that a dialog made, so it ends with the dialog. */
  readonly held = signal(false);
  #isOpen = false;

  constructor(private readonly session: Session) {}

  /** Call it whenever the dialogs, the link or the room's status change. What fails is then tried again. */
  follow(isOpen: boolean, isAlone: boolean): void {
    const { session, held } = this;
    this.#isOpen = isOpen;
    if (session.link !== 'connected') return;
    if (isOpen && isAlone && !session.status.pausedBy.includes(session.character)) {
      held.value = true;
      session.pause().catch(() => {});
    } else if (!isOpen && held.peek()) {
      session.resume({ onlyMine: true }).then(
        () => this.#isOpen || this.forget(),
        () => {},
      );
    }
  }

  /** From now on the pause is the player's own to end. */
  forget(): void {
    this.held.value = false;
  }
}
