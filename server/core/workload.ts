import { LEASE_MS } from '../../shared/protocol/time.ts';
import { type Weighed, weightOfCost } from './balance.ts';
import type { Lease } from './lease.ts';

/** A world weighs what it cost in the cheapest of its last few samples, so that a load or a save adds nothing. */
const SAMPLES = 8;
const MEASURED_AFTER_MS = 2000;

/** What the worlds of this process weigh. Every join asks, so the answer takes no time for each light world. */
export class Workload {
  /** Of the worlds that weighed more than one in the last sample. */
  readonly #samples = new Map<Lease, number[]>();
  /** Worlds that are on their way here. They count at once, or a burst of them would all choose the same process. */
  readonly #expected = new Map<string, { weight: number; until: number }>();
  /** A world that has moved here keeps the weight that it came with until a whole second of it has been measured. */
  readonly #arrivals = new WeakMap<Lease, { weight: number; until: number }>();

  constructor(private readonly leases: ReadonlyMap<string, Lease>) {}

  get weight(): number {
    let weight = this.leases.size;
    for (const lease of this.#samples.keys()) {
      if (this.leases.get(lease.id) === lease) weight += this.weightOf(lease) - 1;
      else this.#samples.delete(lease);
    }
    for (const [id, expected] of this.#expected) {
      if (this.leases.has(id) || expected.until < performance.now()) this.#expected.delete(id);
      else weight += expected.weight;
    }
    return weight;
  }

  weightOf(lease: Lease): number {
    const samples = this.#samples.get(lease);
    return samples ? Math.min(...samples) : 1;
  }

  includes(id: string): boolean {
    return this.leases.has(id) || this.#expected.has(id);
  }

  sample(): void {
    for (const lease of this.leases.values()) {
      const arrival = this.#arrivals.get(lease);
      const isMeasured = !arrival || arrival.until < performance.now();
      const weight = isMeasured ? weightOfCost(lease.cost.msPerSecond) : arrival.weight;
      if (weight === 1) this.#samples.delete(lease);
      else this.#samples.set(lease, [...(this.#samples.get(lease) ?? [1]), weight].slice(-SAMPLES));
    }
  }

  expect({ id, weight }: Weighed): void {
    this.#expected.set(id, { weight, until: performance.now() + LEASE_MS });
  }

  /** For a world that has now loaded here, or will not. */
  stopExpecting(id: string): void {
    this.#expected.delete(id);
  }

  /** For a world that has moved here with a known weight. */
  arrived(lease: Lease, weight: number): void {
    this.#samples.set(lease, [weight]);
    this.#arrivals.set(lease, { weight, until: performance.now() + MEASURED_AFTER_MS });
  }
}
