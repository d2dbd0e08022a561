// Players in a process of their own, which can be started trusting a test's certificate authority. They make
// worlds until two servers own some, and then keep printing how each of them is doing.
import { TidekeepClient } from '../../dist/client/net/index.js';

const [url] = process.argv.slice(2);
const sessions = [];
const serverOf = (session) => session.room.connection.url.split('/').slice(0, 4).join('/');

async function newGuest() {
  const client = new TidekeepClient({ url });
  await client.createPlayer('Guest');
  return client;
}

const guests = [await newGuest(), await newGuest()];
while (new Set(sessions.map(serverOf)).size < 2) {
  const { id, invite } = await guests[0].createWorld({ game: 'ledger' });
  for (const guest of guests) {
    const session = await guest.join(id, invite);
    await session.request('buy', session.character);
    sessions.push(session);
  }
}

setInterval(() => {
  const players = sessions.map((session) => {
    const { link, character, view } = session;
    return { link, character, server: serverOf(session), tick: view.tick, receipts: view.receipts };
  });
  console.log(JSON.stringify(players));
}, 100);
