import { z } from 'zod';

/** One line that a person typed, in any script: a name, or a line of chat. */
export const typedText = (maxLength: number) =>
  z
    .string()
    .trim()
    .min(1, 'must not be empty')
    .max(maxLength, `must be at most ${maxLength} characters`)
    .regex(/^[^\p{Cc}\p{Cs}\u2028\u2029]*$/u, 'must be one line of well-formed text');
