import { type WorldOrder, worldOrders } from '../../../shared/protocol/console.ts';
import { numberOf, sizeOf } from '../parts/format.ts';
import { Badge, Heading, Loaded, SearchBox, Silence } from '../parts/parts.tsx';
import { useLimit, useQuery } from '../parts/queries.ts';
import { Table } from '../parts/table.tsx';
import { param, setParam } from '../route.ts';
import { api } from '../server.ts';
import { WorldLink } from './world-rows.tsx';

export function LiveWorlds() {
  const search = param('search');
  const sort = worldOrders.find((order) => order === param('sort')) ?? 'cost';
  const { limit, more } = useLimit(search);
  const live = useQuery(() => api.liveWorlds({ search, sort, limit }), [search, sort, limit], {
    isRepeated: true,
  });
  const by = (order: WorldOrder) => ({
    isNumber: true,
    sort: { isOn: sort === order, choose: () => setParam('sort', order) },
  });
  return (
    <>
      <Heading title="Live worlds" note="Cost is how much of each second a world takes of its process.">
        <SearchBox label="Name, id, game or process" />
      </Heading>
      <Loaded query={live}>
        {({ worlds, total, silent }) => {
          const highest = Math.max(1, ...worlds.map(({ costMs }) => costMs));
          return (
            <>
              <Silence silent={silent} />
              <section class="card">
                <Table
                  rows={worlds}
                  keyOf={({ id, processId }) => id + processId}
                  empty={search ? 'No live world matches.' : 'No world is running.'}
                  columns={[
                    {
                      head: 'World',
                      cell: (world) => (
                        <WorldLink {...world}>
                          {world.isSlowed && <Badge tone="warn" text="slowed" />}
                        </WorldLink>
                      ),
                    },
                    { head: 'Game', isMinor: true, cell: ({ game }) => game },
                    { head: 'Process', isMinor: true, cell: ({ processId }) => <code>{processId}</code> },
                    { head: 'Players', ...by('players'), cell: ({ players }) => players },
                    { head: 'Size', ...by('size'), cell: ({ bytes }) => sizeOf(bytes) },
                    {
                      head: 'Cost',
                      ...by('cost'),
                      cell: ({ costMs }) => (
                        <>
                          {numberOf(costMs, 1)} ms
                          <progress class="minor" aria-hidden="true" max={highest} value={costMs} />
                        </>
                      ),
                    },
                  ]}
                />
                {total > worlds.length && (
                  <footer>
                    <span class="muted">
                      The first {numberOf(worlds.length)} of {numberOf(total)}
                    </span>
                    <button type="button" disabled={!more} onClick={more}>
                      Show more
                    </button>
                  </footer>
                )}
              </section>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
