import type { PlayerRow } from '../../../shared/protocol/console.ts';
import { timeOf } from '../parts/format.ts';
import { Badge, Filter, Heading, Loaded, Pager, SearchBox, Text } from '../parts/parts.tsx';
import { usePages } from '../parts/queries.ts';
import { Table } from '../parts/table.tsx';
import { linkTo, param } from '../route.ts';
import { api } from '../server.ts';

export function PlayerState({ ban, playingIn }: PlayerRow) {
  if (ban) return <Badge tone="bad" text="banned" />;
  return playingIn.length > 0 ? <Badge tone="good" text="playing" /> : <Badge tone="plain" text="away" />;
}

export function Players() {
  const [search, banned] = [param('search'), !!param('banned')];
  const { query, ...pager } = usePages(
    (cursor, signal) => api.players({ search, banned, cursor }, signal),
    `${banned} ${search}`,
  );
  return (
    <>
      <Heading title="Players" note="Guests, and those of your own accounts that have come here.">
        <Filter name="banned" label="Only banned" />
        <SearchBox label="Name, id or account" />
      </Heading>
      <Loaded query={query}>
        {({ rows }) => (
          <section class="card">
            <Table
              rows={rows}
              empty={search || banned ? 'No player matches.' : 'Nobody has come yet.'}
              columns={[
                {
                  head: 'Player',
                  cell: ({ id, name }) => (
                    <div class="named">
                      <a href={linkTo('player', { id })}>
                        <Text text={name} />
                      </a>
                      <code class="minor">{id}</code>
                    </div>
                  ),
                },
                {
                  head: 'Account',
                  cell: ({ kind, account }) =>
                    account ? <Text text={account} /> : <span class="muted">{kind}</span>,
                },
                { head: 'State', cell: PlayerState },
                {
                  head: 'First seen',
                  isNumber: true,
                  isMinor: true,
                  cell: ({ createdAt }) => createdAt && timeOf(createdAt),
                },
              ]}
            />
            <Pager {...pager} />
          </section>
        )}
      </Loaded>
    </>
  );
}
