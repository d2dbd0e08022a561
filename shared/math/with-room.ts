/** The same array if it has this length, or else a longer one that starts with its numbers. */
export function withRoom<Numbers extends Uint8Array | Int32Array | Float64Array>(
  numbers: Numbers,
  length: number,
): Numbers {
  if (length <= numbers.length) return numbers;
  const larger = new (numbers.constructor as new (length: number) => Numbers)(length + (length >> 1));
  larger.set(numbers);
  return larger;
}
