import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';

/** Hexadecimal, so that it is safe in a key, a path and a command line. */
export const newId = (): string => randomBytes(10).toString('hex');

export const isId = (text: string): boolean => /^[\w-]{1,64}$/.test(text);

export const newSecret = (): string => randomBytes(18).toString('base64url');

export const hashSecret = (secret: string): string => createHash('sha256').update(secret).digest('base64url');

export const matchesHash = (secret: string, hash: string): boolean =>
  timingSafeEqual(Buffer.from(hashSecret(secret)), Buffer.from(hash));
