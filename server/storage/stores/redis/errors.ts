import { TidekeepError } from '../../../../shared/protocol/errors.ts';
import { PREFIX } from './keys.ts';

export const unavailable = (place: string, what: string): TidekeepError =>
  new TidekeepError('store_unavailable', `Redis at ${place} ${what}`);

/** A Cluster node did not run a call, because its slot has moved or is moving. So it is safe to send again. */
export class Redirection extends TidekeepError {}

export const refusedRights = (place: string, rules: string[]): TidekeepError =>
  unavailable(place, `refuses this user. Add ${rules.join(' ')} to the user's ACL rules`);

/** The ACL rule for want of which Redis gave this error. Inside a script, Redis 7.0 does not name the command. */
function missingRule(message: string): string | undefined {
  if (!/^NOPERM|ACL failure in script/.test(message)) return undefined;
  const command = /permissions to run the '([\w|]+)'/.exec(message)?.[1];
  if (command) return `+${command}`;
  if (/permissions to access.* channel/i.test(message)) return `&${PREFIX}*`;
  return /permissions to access.* key/i.test(message) ? `~${PREFIX}*` : undefined;
}

/** Takes only the message of the driver's error. The error itself carries the command, which may be AUTH. */
export function storeError(place: string, message: string): TidekeepError {
  if (/^OOM |No space left/.test(message))
    return new TidekeepError('store_full', `Redis at ${place} is full: ${message}`);
  if (message.includes('WRONGTYPE'))
    return new TidekeepError('save_damaged', `Redis at ${place} has a key of the wrong type`);
  if (/^(MOVED|ASK|TRYAGAIN) /.test(message))
    return new Redirection('store_unavailable', `Redis at ${place} is moving a slot: ${message}`);
  if (message.startsWith('NOAUTH'))
    return unavailable(place, 'needs a password (NOAUTH). Put it in the URL, as in redis://:PASSWORD@host');
  const rule = missingRule(message);
  return rule ? refusedRights(place, [rule]) : unavailable(place, `is unavailable: ${message}`);
}
