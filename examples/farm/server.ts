import { defineRoom, defineServer } from 'colyseus';
import { Valley } from './room.ts';

const port = Number(process.env.PORT ?? 2567);
await defineServer({ rooms: { valley: defineRoom(Valley) }, greet: false }).listen(port, '127.0.0.1');
console.log(`The valley is at http://localhost:${port}`);
