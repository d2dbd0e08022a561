// Every private member of Colyseus that this folder uses. A release that lacks one is refused at the start, by
// name, rather than found out when a room fails to resume.
import { Delayed, matchMaker, Room, SchemaSerializer, Server } from '@colyseus/core';
import { Encoder, StateView, schema, t } from '@colyseus/schema';
import { CHANGES, ITEM_TYPE, REF_ID, treeOf, VALUES } from './schema.ts';
import { VIEW_WRITERS } from './view.ts';

/** An object of each kind, with the members that it must have. */
export function privateMembers(): [owner: string, sample: object | undefined, members: PropertyKey[]][] {
  const Item = schema({ count: t.number() }, 'Item');
  const collections = { map: t.map(Item), list: t.array(Item), set: t.set(Item), stream: t.stream(Item) };
  const Sample = schema(collections, 'Sample');
  const state = new Sample();
  const encoder = new Encoder(state);
  const serializer = new SchemaSerializer();
  serializer.reset(new Sample());
  const names = (list: string) => list.split(' ');
  return [
    [
      'Room',
      new Room(),
      names(
        '__init _onJoin _onLeave _onMessage _reserveSeat sendFullState onMessageEvents _events _internalState _lockedExplicitly _serializer _reservedSeats _reservedSeatTimeouts _reconnections',
      ),
    ],
    ['Server', Server.prototype, ['_bootForListen']],
    ['matchMaker', matchMaker, ['handleCreateRoom', 'getAllHandlers', 'restoreMissingRoomCaches']],
    ['matchMaker.controller', matchMaker.controller, ['invokeMethod']],
    ['SchemaSerializer', serializer, names('encoder hasFilters needFullEncode fullEncodeBuffer')],
    ['Clock', new Room().clock, ['now', 'delayed']],
    ['Delayed', new Delayed(() => {}, [], 0, 0), ['type']],
    ['Encoder', encoder, ['root', 'discardChanges', 'discardUnreliableChanges']],
    [
      'Root',
      encoder.root,
      names(
        'nextUniqueId refCount changeTrees changes unreliableChanges pendingFilterRefresh types add remove enqueueFilterRefresh',
      ),
    ],
    ['Schema', state, [VALUES, CHANGES, REF_ID]],
    [
      'Schema metadata',
      Reflect.get(Sample, Reflect.get(Symbol, 'metadata')),
      ['~__numFields', '~descriptors'],
    ],
    ['Schema class', Sample, ['~track', '~encoder']],
    [
      'ChangeTree',
      treeOf(state),
      names(
        'ref refTarget root parent paused dirtyLow dirtyHigh isNew needsRestage isFullStateOnly isUnreliable isStreamCollection isFiltered encDescriptor setParent forEach forEachChild change discardAll pause untracked',
      ),
    ],
    [
      'EncodeDescriptor',
      treeOf(state)?.encDescriptor,
      names('hasAnyFullStateOnly hasAnyUnreliable encoder filter encoders'),
    ],
    ['MapSchema', state.map, ['$items', 'journal', ITEM_TYPE]],
    ['MapJournal', Reflect.get(state.map, 'journal'), ['assign', 'nextIndex']],
    ['ArraySchema', state.list, ['items', 'deletedIndexes']],
    ['SetSchema', state.set, ['$items', '$refId']],
    ['StreamSchema', state.stream, ['$items', '$nextPosition']],
    [
      'StateView',
      new StateView(),
      [...VIEW_WRITERS, ...names('_bindRoot isVisible isSubscribed hasTagOnTree')],
    ],
  ];
}

export function requirePrivateMembers(): void {
  const missing = privateMembers().flatMap(([owner, sample = {}, members]) =>
    members.filter((member) => !(member in sample)).map((member) => `${owner}.${String(member)}`),
  );
  if (missing.length === 0) return;
  throw new Error(
    `This version of Colyseus lacks ${missing.join(', ')}, which Tidekeep relies on. ` +
      'Install the versions of @colyseus/core and @colyseus/schema that Tidekeep names as its peers',
  );
}
