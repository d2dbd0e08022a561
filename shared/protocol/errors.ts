/** Each stable error code, with the HTTP status that carries it. */
export const errorStatus = {
  bad_request: 400,
  unauthorized: 401,
  forbidden: 403,
  key_needed: 403,
  banned: 403,
  not_found: 404,
  world_full: 409,
  closed: 409,
  conflict: 409,
  parked: 409,
  replaced: 409,
  too_large: 413,
  save_empty: 422,
  save_foreign: 422,
  save_cut: 422,
  save_damaged: 422,
  save_invalid: 422,
  save_too_new: 422,
  quota: 429,
  rate_limited: 429,
  internal: 500,
  moving: 503,
  server_full: 503,
  store_unavailable: 503,
  unreachable: 503,
  store_full: 507,
} as const;

export type ErrorCode = keyof typeof errorStatus;

/** A failure that has a stable code and a message fit to show to whoever caused it. */
export class TidekeepError extends Error {
  override readonly name = 'TidekeepError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export const hasCode = (error: unknown, ...codes: ErrorCode[]): error is TidekeepError =>
  error instanceof TidekeepError && codes.includes(error.code);

/** The store is away or full, so the same call may work later. */
export const isStoreError = (error: unknown): boolean => hasCode(error, 'store_unavailable', 'store_full');

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The error itself if it has a code. Any other gets this one, and is told as `what: its message`. */
export const withCode = (cause: unknown, code: ErrorCode, what: string): TidekeepError =>
  cause instanceof TidekeepError ? cause : new TidekeepError(code, `${what}: ${messageOf(cause)}`, { cause });
