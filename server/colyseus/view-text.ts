import { encode, type Schema, TypeContext } from '@colyseus/schema';

/** Where a schema class keeps the encoder of each field, which it looks up once, when it is defined. */
const ENCODERS = '~encoders';

const stockString = encode.string;
const wellFormedString: typeof stockString = (bytes, text, at) =>
  stockString(bytes, typeof text === 'string' ? text.toWellFormed() : text, at);

const mended = new WeakSet<object>();

/**
 * Makes a view send U+FFFD for a lone surrogate. `@colyseus/schema` counts three bytes for one and writes four,
 * so clients would misread whatever follows it. Well-formed text is encoded as before.
 */
export function sendWellFormedText(View: new () => Schema): void {
  if (mended.has(View)) return;
  mended.add(View);
  // The keys and items of collections look their encoder up here each time.
  encode.string = wellFormedString;
  for (const type of new TypeContext(View as typeof Schema).schemas.keys()) {
    const encoders: unknown[] = Reflect.get(type[Symbol.metadata] ?? {}, ENCODERS) ?? [];
    for (const [index, encoder] of encoders.entries())
      if (encoder === stockString) encoders[index] = wellFormedString;
  }
}
