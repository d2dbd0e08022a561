import fc from 'fast-check';

export const SEEDED = { seed: 20_221_017, numRuns: 300 };

/** The bytes after one to three edits, each of which cuts, overwrites, drops or repeats some of them. */
export function damage(sound) {
  const edits = {
    cut: (bytes, at) => bytes.subarray(0, at),
    flip: (bytes, at, amount) =>
      bytes.map((byte, index) => (index === at ? byte ^ (1 << (amount & 7)) : byte)),
    overwrite: (bytes, at, amount) => bytes.map((byte, index) => (index === at ? amount : byte)),
    drop: (bytes, at, amount) => Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + (amount & 31))]),
    repeat: (bytes, at, amount) => Buffer.concat([bytes.subarray(0, at + amount), bytes.subarray(at)]),
  };
  const edit = fc.tuple(
    fc.constantFrom(...Object.keys(edits)),
    fc.noBias(fc.nat(sound.length - 1)),
    fc.nat(255),
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((steps) =>
      steps.reduce((bytes, [kind, at, amount]) => edits[kind](bytes, at, amount), Buffer.from(sound)),
    );
}
