import { timeOf } from './parts/format.ts';
import { Badge, Heading, Loaded, Text } from './parts/parts.tsx';
import { useQuery } from './parts/queries.ts';
import { Table } from './parts/table.tsx';
import { linkTo } from './route.ts';
import { api } from './server.ts';

export function ActionLog() {
  const actions = useQuery(() => api.actions(), [], { isRepeated: true });
  return (
    <>
      <Heading
        title="Log"
        note="The latest actions that the running processes handled. Their own logs have every one."
      />
      <Loaded query={actions}>
        {(rows) => (
          <section class="card">
            <Table
              rows={rows}
              empty="Nothing has been done from the console."
              columns={[
                {
                  head: 'Action',
                  cell: ({ action, error }) => <Badge tone={error ? 'bad' : 'plain'} text={action} />,
                },
                {
                  head: 'Of',
                  cell: ({ world, player, process }) => {
                    const id = world ?? player;
                    if (!id) return <code>{process}</code>;
                    return (
                      <a href={linkTo(world ? 'world' : 'player', { id })}>
                        <code>{id}</code>
                      </a>
                    );
                  },
                },
                {
                  head: 'Detail',
                  isWrapped: true,
                  cell: ({ text, revision, error }) => (
                    <Text text={error ?? text ?? (revision ? `To revision ${revision}` : '')} />
                  ),
                },
                { head: 'From', isMinor: true, cell: ({ address }) => address },
                { head: 'At', isWrapped: true, cell: ({ at }) => timeOf(at) },
              ]}
            />
          </section>
        )}
      </Loaded>
    </>
  );
}
