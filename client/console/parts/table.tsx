import type { ComponentChildren } from 'preact';

export interface Column<Row> {
  head: string;
  cell(row: Row): ComponentChildren;
  isNumber?: boolean;
  /** Left out on a narrow screen. */
  isMinor?: boolean;
  isWrapped?: boolean;
  sort?: { isOn: boolean; choose(): void };
}

interface TableProps<Row> {
  rows: readonly Row[];
  columns: Column<Row>[];
  keyOf?(row: Row): string | number;
  empty?: string;
}

const classOf = <Row,>({ isNumber, isMinor, isWrapped }: Column<Row>) =>
  [isNumber && 'number', isMinor && 'minor', isWrapped && 'wrapped'].filter(Boolean).join(' ');

export function Table<Row>({ rows, columns, keyOf, empty }: TableProps<Row>) {
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th
                key={column.head}
                class={classOf(column)}
                aria-sort={column.sort?.isOn ? 'descending' : undefined}
              >
                {column.sort ? (
                  <button type="button" onClick={column.sort.choose}>
                    {column.head}
                  </button>
                ) : (
                  column.head
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {columns.map((column) => (
                <td key={column.head} class={classOf(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
