import type { Logger } from 'pino';
import type { LoggedAction } from '../../shared/protocol/console.ts';
import { messageOf } from '../../shared/protocol/errors.ts';

export const KEPT_ACTIONS = 200;

export type Action = Omit<LoggedAction, 'at' | 'error'>;

/** Writes each of the operator's actions to the log, and remembers the last few for the console to show. */
export class ActionLog {
  readonly recent: LoggedAction[] = [];

  constructor(private readonly log: Logger) {}

  /** The line is written first, so that there is one even if the action ends the process. */
  async run<Result>(action: Action, act: () => Promise<Result>): Promise<Result> {
    const logged: LoggedAction = { at: Date.now(), ...action };
    this.recent.push(logged);
    if (this.recent.length > KEPT_ACTIONS) this.recent.shift();
    this.log.warn(action, 'operator action');
    try {
      return await act();
    } catch (error) {
      logged.error = messageOf(error);
      this.log.warn({ ...action, error: logged.error }, 'operator action failed');
      throw error;
    }
  }
}
