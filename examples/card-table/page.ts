// A stock Colyseus client, which knows nothing of Tidekeep. Kill the server and start it again while this is open.
import { Client } from '@colyseus/sdk';
import { State } from './state.ts';

const port = new URLSearchParams(location.search).get('port') ?? 2567;
const room = await new Client(`http://127.0.0.1:${Number(port)}`).joinOrCreate('table', {}, State);

const show = (selector: string, ...children: (Node | string)[]) =>
  document.querySelector(selector)?.replaceChildren(...children);

function make(tag: string, properties: object, ...children: (Node | string)[]) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

room.onStateChange(({ seats, turn }: InstanceType<typeof State>) => {
  const mine = seats.find(({ sessionId }) => sessionId === room.sessionId);
  if (!mine) return;
  const isMyTurn = seats[turn] === mine;
  const places = seats.map((seat, at) => {
    const name = seat === mine ? 'You' : seat.name;
    const card = make('b', {}, String(seat.laid || ''));
    return make('li', { ariaCurrent: at === turn || null }, name, card, `${seat.score} points`);
  });
  const cards = [...mine.hand].map((card) =>
    make('button', { disabled: !isMyTurn, onclick: () => room.send('lay', card) }, String(card)),
  );
  show('ol', ...places);
  show('menu', ...cards);
  show('output', isMyTurn ? 'Your turn' : `${seats[turn].name} is thinking`);
});
room.onDrop(() => show('output', 'Reconnecting…'));
room.onLeave(() => show('output', 'You have left the table. Reload to play again.'));
