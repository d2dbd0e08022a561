import { Socket } from 'node:net';
import { expect, test } from 'vitest';
import { Inbox } from '../../server/colyseus/inbox.ts';

function room() {
  const inbox = new Inbox();
  const read = [];
  const [ada, ben] = [new Socket(), new Socket()];
  for (const socket of [ada, ben]) {
    socket.on('data', (chunk) => read.push(String(chunk)));
    for (const event of ['end', 'error', 'close']) socket.on(event, () => read.push(event));
    inbox.add(socket);
  }
  inbox.startHolding();
  const receive = (socket, text) => socket.emit('data', Buffer.from(text));
  return { inbox, read, ada, ben, receive };
}

test("a room's sockets are read once, at the tick, in the order in which they received", () => {
  const { inbox, read, ada, ben, receive } = room();
  receive(ada, 'ada walks');
  receive(ben, 'ben walks');
  receive(ada, 'ada builds');
  expect(read).toEqual([]);
  inbox.readAll();
  inbox.readAll();
  expect(read).toEqual(['ada walks', 'ben walks', 'ada builds']);
});

test.each(['end', 'error', 'close'])("a socket's %s comes after what it had received", (event) => {
  const { read, ada, receive } = room();
  receive(ada, 'ada walks');
  ada.emit(event);
  expect(read).toEqual(['ada walks', event]);
});

test('a frame as short as a ping waits for no tick, and overtakes nothing', () => {
  const { read, ada, receive } = room();
  receive(ada, 'ada walks');
  receive(ada, 'ping');
  expect(read).toEqual(['ada walks', 'ping']);
});

test('a flood is read as it comes', () => {
  const { read, ada, receive } = room();
  for (let count = 1; count <= 100; count++) {
    receive(ada, 'x'.repeat(1024));
    expect(count - read.length).toBeLessThanOrEqual(16);
  }
});

test('a world that has no more ticks reads what was held, and holds nothing more', () => {
  const { inbox, read, ada, receive } = room();
  receive(ada, 'ada walks');
  inbox.stopHolding();
  receive(ada, 'ada builds');
  expect(read).toEqual(['ada walks', 'ada builds']);
});
