import { Decoder, Encoder, StateView, schema, t } from '@colyseus/schema';
import { expect, test } from 'vitest';
import { makeView, watchView } from '../../server/colyseus/view.ts';

const Card = schema({ face: t.string() }, 'Card');
const Player = schema(
  {
    shown: t.ref(Card).view(1),
    kept: t.ref(Card).view(1),
    gold: t.uint8().view(2),
    plan: t.string().view(4),
  },
  'Player',
);
const Table = schema({ ada: Player }, 'Table');

function fullState(encoder, view) {
  const decoder = new Decoder(new Table());
  const cursor = { offset: 0 };
  encoder.encodeAll(cursor);
  decoder.decode(encoder.encodeAllView(view, cursor.offset, cursor));
  return decoder.state.toJSON();
}

test.each([
  ['a tag', (view, ada) => view.add(ada, 2), { gold: 7 }],
  ['one field, opened by adding its object', (view, ada) => view.add(ada.shown), { shown: { face: 'ace' } }],
  ['both', (view, ada) => [view.add(ada.shown), view.add(ada, 2)], { shown: { face: 'ace' }, gold: 7 }],
])('a view that is made again sees just what it saw with %s', (_, grant, seen) => {
  const [shown, kept] = ['ace', 'king'].map((face) => new Card({ face }));
  const ada = new Player({ shown, kept, gold: 7, plan: 'bluff' });
  const encoder = new Encoder(new Table({ ada }));
  encoder.encode();
  encoder.discardChanges();
  new StateView().add(kept);
  const view = new StateView();
  const read = watchView(view);
  read();
  grant(view, ada);
  expect(fullState(encoder, view)).toEqual({ ada: seen });
  expect(fullState(encoder, makeView(read(), encoder.root))).toEqual({ ada: seen });
});
