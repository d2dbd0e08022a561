import { useState } from 'preact/hooks';
import { STATE_ENTRIES } from '../../../shared/protocol/console.ts';
import { numberOf, timeOf } from '../parts/format.ts';
import { Loaded, Pager, Text } from '../parts/parts.tsx';
import { useQuery } from '../parts/queries.ts';
import { Table } from '../parts/table.tsx';
import { api } from '../server.ts';

/** Shows one level of a world's state. It stands still until it is refreshed, so that it can be read. */
export function StateBrowser({ id }: { id: string }) {
  const [place, setPlace] = useState({ path: [] as string[], offset: 0 });
  const level = useQuery(async () => ({ ...place, ...(await api.state(id, place)) }), [place]);
  const Step = ({ path, name }: { path: string[]; name: string }) => (
    <button type="button" class="link" onClick={() => setPlace({ path, offset: 0 })}>
      <Text text={name} />
    </button>
  );
  return (
    <section class="card state">
      <h2>State</h2>
      <div class="path">
        {['world', ...place.path].map((name, depth) => (
          <Step key={depth} path={place.path.slice(0, depth)} name={name} />
        ))}
        <button type="button" onClick={() => setPlace({ ...place })}>
          Refresh
        </button>
      </div>
      <Loaded query={level}>
        {({ entries, size, savedAt, path, offset }) => {
          const turn = (by: number) => () => setPlace({ path, offset: offset + by });
          return (
            <div>
              <Table
                rows={entries}
                empty="It is empty."
                columns={[
                  {
                    head: 'Key',
                    cell: ({ key, size }) =>
                      size ? (
                        <>
                          <Step path={[...path, key]} name={key} />{' '}
                          <span class="muted">{numberOf(size)}</span>
                        </>
                      ) : (
                        <Text text={key} />
                      ),
                  },
                  {
                    head: 'Value',
                    isWrapped: true,
                    cell: ({ text }) => (
                      <code>
                        <Text text={text} />
                      </code>
                    ),
                  },
                ]}
              />
              <Pager
                onBack={offset > 0 ? turn(-STATE_ENTRIES) : undefined}
                onNext={offset + entries.length < size ? turn(STATE_ENTRIES) : undefined}
              />
              {savedAt !== undefined && <footer class="muted">As it was saved on {timeOf(savedAt)}</footer>}
            </div>
          );
        }}
      </Loaded>
    </section>
  );
}
