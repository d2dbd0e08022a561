// What the console's page and the CLI both say: what an action will do, before it is done, and what came of it.
import type { PlayerRow, Reach, WorldDetail } from './console.ts';

const counted = (count: number, noun: string) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

const leaving = ({ live }: WorldDetail) =>
  live?.players ? `${counted(live.players, 'player')} will be disconnected. ` : '';

export const worldWarnings = {
  park: (world: WorldDetail) => `${leaving(world)}Nobody can play it until you unpark it. No play is lost.`,
  close: (world: WorldDetail) =>
    leaving(world) +
    (world.endsWhenClosed
      ? 'It has no saveId, so it ends and its save is deleted for good.'
      : 'It is saved, and its players can open it again.'),
  rollback: (world: WorldDetail) =>
    `${world.live?.players ? 'Its players will have to rejoin. ' : ''}The present is saved first if it still loads, so that this can be undone.`,
  delete: (world: WorldDetail) => `${leaving(world)}It is deleted for good, with all of its history.`,
};

export const playerWarnings = {
  kick: () => 'They are disconnected, and can come back.',
  ban: ({ kind }: PlayerRow) =>
    `They are disconnected, and refused until you lift the ban.${kind === 'guest' ? ' They can still become a new guest.' : ''}`,
  revoke: ({ kind }: PlayerRow) =>
    kind === 'guest'
      ? 'They are disconnected, and lose this guest and its places in worlds for good.'
      : 'They are disconnected, and the tokens that they have used here are refused for good. They can sign in again for a new one.',
};

export const silenceOf = (silent: string[]): string =>
  `No answer came from ${silent.length === 1 ? 'process' : 'processes'} ${silent.join(', ')}`;

export const reachOf = ({ sockets }: Reach, done: 'closed' | 'told'): string =>
  `${counted(sockets, 'connection')} ${sockets === 1 ? 'was' : 'were'} ${done}`;
