import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits, MIB } from '../../shared/protocol/limits.ts';
import { countValues } from '../../shared/protocol/packed-scan.ts';

export interface WorldSize {
  bytes: number;
  values: number;
}

export const sizeOfPacked = (packed: Uint8Array): WorldSize => ({
  bytes: packed.length,
  values: countValues(packed, Number.POSITIVE_INFINITY),
});

/** Much quicker than packing. It leaves out the names of fields. */
export function estimateSize(world: unknown): WorldSize {
  const size = { bytes: 0, values: 0 };
  function visit(value: unknown): void {
    size.values++;
    // A letter takes up to three bytes, which are worth counting only in long text.
    if (typeof value === 'string') size.bytes += value.length < 32 ? value.length : Buffer.byteLength(value);
    else if (typeof value !== 'object' || value === null) size.bytes += 4;
    else if (ArrayBuffer.isView(value)) size.bytes += value.byteLength;
    else if (Array.isArray(value)) for (const item of value) visit(item);
    else for (const key in value) visit((value as Record<string, unknown>)[key]);
  }
  visit(world);
  return size;
}

/** At 1, a world is as large as a save may be. */
export const shareOfSave = ({ bytes, values }: WorldSize): number =>
  Math.max(bytes / limits.expandedBytes, values / limits.valuesPerSave);

/** Names the limit that is nearer. */
export const describeSize = ({ bytes, values }: WorldSize): string =>
  bytes / limits.expandedBytes > values / limits.valuesPerSave
    ? `${(bytes / MIB).toFixed(1)} MiB, and a save may hold ${limits.expandedBytes / MIB} MiB`
    : `${values} values, and a save may hold ${limits.valuesPerSave}`;

export class WorldTooLarge extends TidekeepError {
  constructor(size: WorldSize) {
    super('too_large', `The world is too large to save: it has ${describeSize(size)}`);
  }
}

export function refuseTooLarge(size: WorldSize): void {
  if (shareOfSave(size) > 1) throw new WorldTooLarge(size);
}
