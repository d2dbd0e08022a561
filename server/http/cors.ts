import cors from 'cors';
import type { RequestHandler } from 'express';
import { NOTES_HEADER } from '../../shared/protocol/http.ts';

const PREFLIGHT_SECONDS = 7200;

function originOf(text: string): string {
  if (text === '*') return text;
  if (/^https?:\/\/[^*]+$/i.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new Error(`allowOrigins has "${text}". Give whole origins, such as "http://localhost:5173", or "*"`);
}

/** Lets pages on these origins call the server. Credentials stay off, so none of them can read the token's cookie. */
export function allowOrigins(listed: readonly string[]): RequestHandler {
  const origins = [listed].flat().map(originOf);
  return cors({
    origin: origins.includes('*') || origins,
    exposedHeaders: ['Content-Disposition', 'Retry-After', NOTES_HEADER],
    maxAge: PREFLIGHT_SECONDS,
  });
}
