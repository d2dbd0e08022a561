// An unmodified Colyseus client, which takes one card and saves. Run it again, and it has its hand back.
import { Client } from '@colyseus/sdk';
import { State } from './state.ts';

const client = new Client(`http://127.0.0.1:${process.env.PORT ?? 2567}`);
client.auth.token = process.argv[2] ?? 'a secret of mine';
const room = await client.joinOrCreate('table', { saveId: 'friday', name: 'Guest' }, State);
const nextState = () => new Promise((resolve) => room.onStateChange.once(resolve));
const hand = () => room.state.players.get(room.sessionId)?.hand?.join(' ');

await nextState();
console.log(`Sat down with ${hand()}`);
const held = hand();
if (await room.request('take')) while (hand() === held) await nextState();
await room.request('save');
console.log(`Saved with ${hand()}`);
await room.leave();
