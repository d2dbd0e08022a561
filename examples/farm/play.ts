// A stock Colyseus client, which sows one field. Stop the server in any way, start it, and run this again.
import { Client } from '@colyseus/sdk';

const client = new Client(`http://127.0.0.1:${process.env.PORT ?? 2567}`);
client.auth.token = process.argv[2] ?? 'a secret of mine';
const room = await client.joinOrCreate('valley');
console.log(`Fields sown: ${await room.request('sow')}`);
await room.leave();
