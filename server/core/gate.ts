interface Held {
  release(): void;
  drop?(): void;
}

/** Holds output until what it shows is stored, and lets it out in the order in which it came. */
export class Gate {
  #waiting: Held[] = [];
  /** What the entry that is being stored covers. */
  #covered: Held[] = [];
  #isShut = false;

  /** `drop` runs in place of `release` if the world ends first. */
  hold(release: () => void, drop?: () => void): void {
    if (this.#isShut) drop?.();
    else this.#waiting.push({ release, drop });
  }

  /** Called when an entry is taken, which covers all that has been held so far. */
  cover(): void {
    if (this.#waiting.length === 0) return;
    this.#covered = this.#covered.length === 0 ? this.#waiting : [...this.#covered, ...this.#waiting];
    this.#waiting = [];
  }

  /** Called when that entry is stored. */
  release(): void {
    if (this.#covered.length > 0) for (const held of this.#covered.splice(0)) held.release();
  }

  shut(): void {
    this.#isShut = true;
    for (const held of [...this.#covered.splice(0), ...this.#waiting.splice(0)]) held.drop?.();
  }
}
