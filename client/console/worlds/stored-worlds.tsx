import { Filter, Heading, Loaded, Pager, SearchBox } from '../parts/parts.tsx';
import { usePages } from '../parts/queries.ts';
import { param } from '../route.ts';
import { api } from '../server.ts';
import { WorldRows } from './world-rows.tsx';

export function StoredWorlds() {
  const [search, parked] = [param('search'), !!param('parked')];
  const { query, ...pager } = usePages(
    (cursor, signal) => api.storedWorlds({ search, parked, cursor }, signal),
    `${parked} ${search}`,
  );
  return (
    <>
      <Heading title="Stored worlds" note="Every world and save in the store, running or not.">
        <Filter name="parked" label="Only parked" />
        <SearchBox label="Name, id, game or member" />
      </Heading>
      <Loaded query={query}>
        {({ rows }) => (
          <section class="card">
            <WorldRows
              rows={rows}
              empty={search || parked ? 'No stored world matches.' : 'The store has no worlds.'}
            />
            <Pager {...pager} />
          </section>
        )}
      </Loaded>
    </>
  );
}
