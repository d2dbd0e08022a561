/** Who listens to what. `Events` gives each event's name and value. */
export class Listeners<Events> {
  readonly #byName = new Map<PropertyKey, Set<(value: never) => void>>();

  /** Returns a function that stops listening. */
  add<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): () => void {
    const listeners = this.#byName.get(name) ?? new Set();
    this.#byName.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  emit<Name extends keyof Events>(name: Name, value: Events[Name]): void {
    for (const listener of this.#byName.get(name) ?? []) listener(value as never);
  }
}
