import { defineRoom, defineServer } from 'colyseus';
import { CardTable } from './room.ts';

const server = defineServer({
  rooms: { table: defineRoom(CardTable) },
  greet: false,
});
const port = Number(process.env.PORT ?? 2567);
await server.listen(port, '127.0.0.1');
console.log(`The card table is at http://localhost:${port}`);
