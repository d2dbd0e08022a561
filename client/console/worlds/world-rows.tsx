import type { ComponentChildren } from 'preact';
import type { StoredWorldRow } from '../../../shared/protocol/console.ts';
import { sizeOf, timeOf } from '../parts/format.ts';
import { Badge, Text } from '../parts/parts.tsx';
import { Table } from '../parts/table.tsx';
import { linkTo } from '../route.ts';

const tones = { live: 'good', saved: 'plain', parked: 'bad' } as const;

export const WorldState = ({ state }: Pick<StoredWorldRow, 'state'>) => (
  <Badge tone={tones[state]} text={state} />
);

export const WorldLink = ({
  id,
  name,
  children,
}: {
  id: string;
  name: string;
  children?: ComponentChildren;
}) => (
  <div class="named">
    <a href={linkTo('world', { id })}>
      <Text text={name} />
    </a>
    {children}
    <code class="minor">{id}</code>
  </div>
);

export const WorldRows = ({ rows, empty }: { rows: StoredWorldRow[]; empty: string }) => (
  <Table
    rows={rows}
    empty={empty}
    columns={[
      { head: 'World', cell: (world) => <WorldLink {...world} /> },
      { head: 'Game', isMinor: true, cell: ({ game }) => game },
      { head: 'State', cell: (world) => <WorldState {...world} /> },
      { head: 'Members', isNumber: true, isMinor: true, cell: ({ members }) => members },
      { head: 'Size', isNumber: true, cell: ({ bytes }) => sizeOf(bytes) },
      { head: 'Saved', isNumber: true, isMinor: true, cell: ({ savedAt }) => timeOf(savedAt) },
    ]}
  />
);
