import type { WorldDetail } from '../../../shared/protocol/console.ts';
import { numberOf, sizeOf, timeOf } from '../parts/format.ts';
import { Badge, Heading, Loaded, Problem, Text, Tiles } from '../parts/parts.tsx';
import { useQuery } from '../parts/queries.ts';
import { Table } from '../parts/table.tsx';
import { linkTo } from '../route.ts';
import { api } from '../server.ts';
import { StateBrowser } from './state-browser.tsx';
import { RollBackButton, WorldActions } from './world-actions.tsx';
import { WorldState } from './world-rows.tsx';

const People = ({ people }: WorldDetail) => (
  <section class="card">
    <h2>Members</h2>
    <Table
      rows={people}
      keyOf={({ playerId }) => playerId}
      empty="It has no members."
      columns={[
        {
          head: 'Player',
          cell: ({ playerId: id, name, isOwner }) => (
            <div class="named">
              <a href={linkTo('player', { id })}>
                <Text text={name} />
              </a>
              {isOwner && <Badge tone="plain" text="owner" />}
            </div>
          ),
        },
        { head: 'Character', isMinor: true, cell: ({ character }) => character },
        {
          head: 'State',
          cell: ({ isConnected }) => (
            <Badge tone={isConnected ? 'good' : 'plain'} text={isConnected ? 'connected' : 'away'} />
          ),
        },
      ]}
    />
  </section>
);

const History = (world: WorldDetail) => (
  <section class="card">
    <h2>History</h2>
    <Table
      rows={world.history}
      keyOf={({ revision }) => revision}
      empty="None of its saves can be read."
      columns={[
        { head: '#', cell: ({ revision }) => revision },
        { head: 'Save', isWrapped: true, cell: ({ name, kind }) => <Text text={name ?? kind} /> },
        { head: 'Tick', isNumber: true, isMinor: true, cell: ({ tick }) => numberOf(tick) },
        { head: 'Size', isNumber: true, isMinor: true, cell: ({ bytes = 0 }) => sizeOf(bytes) },
        { head: 'Saved', isWrapped: true, cell: ({ savedAt }) => timeOf(savedAt) },
        { head: '', isNumber: true, cell: (save) => <RollBackButton world={world} save={save} /> },
      ]}
    />
  </section>
);

function Shown(world: WorldDetail) {
  const { id, name, game, live, parked, processId } = world;
  const note = (
    <>
      {game} · <code>{id}</code> · made {timeOf(world.createdAt)}
      {processId && (
        <>
          {' '}
          · in process <code>{processId}</code>
        </>
      )}
    </>
  );
  return (
    <>
      <Heading
        title={name}
        badge={live?.isSlowed ? <Badge tone="warn" text="slowed" /> : <WorldState {...world} />}
        note={note}
      >
        <WorldActions {...world} />
      </Heading>
      <Problem tone="warn" text={parked} />
      <Problem
        tone="warn"
        text={world.state === 'live' && !live && `Its process, ${processId}, does not answer for it.`}
      />
      <Tiles
        tiles={{
          Cost: live && (
            <>
              {numberOf(live.costMs, 1)} <small>ms a second</small>
            </>
          ),
          Players: live?.players,
          Members: world.members,
          Size: sizeOf(world.bytes),
          'Last saved': <small>{timeOf(world.savedAt)}</small>,
        }}
      />
      <div class="halves">
        <div class="view">
          <People {...world} />
          <History {...world} />
        </div>
        <StateBrowser id={id} />
      </div>
    </>
  );
}

export function World({ id }: { id: string }) {
  const world = useQuery(() => api.world(id), [id], { isRepeated: true });
  return <Loaded query={world}>{(value) => <Shown {...value} />}</Loaded>;
}
