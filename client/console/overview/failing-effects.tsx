import type { OpsInfo } from '../../../shared/protocol/ops.ts';
import { numberOf, timeOf } from '../parts/format.ts';
import { Problem, Text } from '../parts/parts.tsx';
import { Table } from '../parts/table.tsx';
import { linkTo } from '../route.ts';

/** Nothing, while every effect succeeds. */
export function FailingEffects({ processes }: OpsInfo) {
  const count = processes.reduce((sum, { failingEffects }) => sum + (failingEffects?.count ?? 0), 0);
  if (count === 0) return null;
  const oldest = new Map(
    processes
      .flatMap(({ failingEffects }) => failingEffects?.oldest ?? [])
      .map((effect) => [effect.key, effect]),
  );
  const what = count === 1 ? 'An effect keeps failing' : `${numberOf(count)} effects keep failing`;
  return (
    <>
      <Problem text={`${what}. Each is tried until it succeeds.`} />
      <section class="card">
        <Table
          rows={[...oldest.values()]}
          keyOf={({ key }) => key}
          columns={[
            { head: 'Effect', cell: ({ name }) => name },
            { head: 'Last error', isWrapped: true, cell: ({ error }) => <Text text={error} /> },
            {
              head: 'World',
              cell: ({ worldId: id }) => (
                <a href={linkTo('world', { id })}>
                  <code>{id}</code>
                </a>
              ),
            },
            { head: 'Asked for', isMinor: true, cell: ({ askedAt }) => timeOf(askedAt) },
            { head: 'Failures', isNumber: true, cell: ({ failures }) => failures },
          ]}
        />
      </section>
    </>
  );
}
