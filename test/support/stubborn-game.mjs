// The ledger game with a format whose reader can be made to hang or to use up memory.
import { ledger } from './ledger-game.mjs';

function read([{ bytes }]) {
  const hoard = [];
  const wish = Buffer.from(bytes).toString();
  while (wish === 'hang');
  while (wish === 'hoard') hoard.push(Array(100_000).fill(0));
}

export const stubborn = { ...ledger, formats: [{ id: 'wish', title: 'Wish', extension: '.wish', read }] };
