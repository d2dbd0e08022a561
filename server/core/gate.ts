interface Held {
  release(): void;
  drop?(): void;
}

/** Holds output until what it shows is stored, and lets it out in the order in which it came. */
export class Gate {
  #waiting: Held[] = [];
  /** What the newest entry covers. */
  #covered: Held[] = [];
  /** The same for each entry that the world has run ahead of, the oldest first. */
  readonly #setAside: Held[][] = [];
  #isShut = false;

  /** Whether output has been made that shows entries which are not yet stored. */
  get isAhead(): boolean {
    return this.#setAside.length > 0;
  }

  /** Holds output until the next entry is stored. `drop` runs in place of `release` if the world ends first. */
  hold(release: () => void, drop?: () => void): void {
    if (this.#isShut) drop?.();
    else this.#waiting.push({ release, drop });
  }

  /** For output that shows the world as of the last entry that was set aside. If there is none, it goes at once. */
  holdWhileAhead(release: () => void): void {
    if (this.isAhead) this.#setAside.at(-1)?.push({ release });
    else if (!this.#isShut) release();
  }

  /** Called when an entry is taken, which covers all that has been held so far. */
  cover(): void {
    if (this.#waiting.length === 0) return;
    this.#covered = this.#covered.length === 0 ? this.#waiting : [...this.#covered, ...this.#waiting];
    this.#waiting = [];
  }

  /** Called when that entry is stored, or has nothing to store. In that case it still waits for those before it. */
  release(): void {
    if (this.#covered.length === 0) return;
    const covered = this.#covered.splice(0);
    const before = this.#setAside.at(-1);
    for (const held of covered) {
      if (before) before.push(held);
      else held.release();
    }
  }

  /** Called when the world goes on before its newest entry is stored. What `show` holds leaves before the rest. */
  setAside(show: () => void): void {
    this.#setAside.push([]);
    show();
    this.release();
  }

  /** Called when the oldest entry that was set aside is stored. */
  releaseOldest(): void {
    // It stays in the list meanwhile, so that what is held during this leaves after it.
    for (const held of this.#setAside[0] ?? []) held.release();
    this.#setAside.shift();
  }

  shut(): void {
    this.#isShut = true;
    const unsent = [
      ...this.#setAside.splice(0).flat(),
      ...this.#covered.splice(0),
      ...this.#waiting.splice(0),
    ];
    for (const held of unsent) held.drop?.();
  }
}
