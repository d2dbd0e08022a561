export interface Report<Item> {
  kind: 'added' | 'changed' | 'removed';
  item: Item;
}

/** Past this many, comparing the whole list is as quick, and a world that nobody watches holds no more. */
const MOST_REPORTS = 4096;

/** What rules have done to one list since the last patch. It belongs in a game's cache. An item must keep its key. */
export class ListChanges<Item> {
  #reports: Report<Item>[] = [];

  added(item: Item): void {
    this.#report('added', item);
  }

  changed(item: Item): void {
    this.#report('changed', item);
  }

  removed(item: Item): void {
    this.#report('removed', item);
  }

  /** For the view alone: the reports since the last call, or undefined if they were too many to keep. */
  take(): readonly Report<Item>[] | undefined {
    const reports = this.#reports;
    if (reports.length === 0) return reports;
    this.#reports = [];
    return reports.length < MOST_REPORTS ? reports : undefined;
  }

  #report(kind: Report<Item>['kind'], item: Item): void {
    if (this.#reports.length < MOST_REPORTS) this.#reports.push({ kind, item });
  }
}
