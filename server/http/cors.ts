import type { RequestHandler } from 'express';
import { ADMIN_HEADER, NOTES_HEADER } from '../../shared/protocol/http.ts';

const PREFLIGHT_SECONDS = 7200;

/** Lets pages on these origins call the server. They send a token, not cookies, so credentials stay off. */
export function allowOrigins(listed: readonly string[]): RequestHandler {
  const origins = [listed].flat().map((text) => {
    if (text === '*') return text;
    if (/^https?:\/\/[^*]+$/i.test(text) && URL.canParse(text)) return new URL(text).origin;
    throw new Error(
      `allowOrigins has "${text}". Give whole origins, such as "http://localhost:5173", or "*"`,
    );
  });
  return (request, response, next) => {
    const origin = request.get('Origin');
    response.vary('Origin');
    if (!origin || !(origins.includes(origin) || origins.includes('*'))) return next();
    response.set({
      'Access-Control-Allow-Origin': origin,
      'Access-Control-Expose-Headers': `Content-Disposition, Retry-After, ${NOTES_HEADER}`,
    });
    if (request.method !== 'OPTIONS') return next();
    response.set({
      'Access-Control-Allow-Methods': 'GET, POST, PUT, PATCH, DELETE',
      'Access-Control-Allow-Headers': `Authorization, Content-Type, ${ADMIN_HEADER}`,
      'Access-Control-Max-Age': String(PREFLIGHT_SECONDS),
    });
    response.status(204).end();
  };
}
