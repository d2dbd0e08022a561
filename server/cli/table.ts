import type { HistoryEntry } from '../../shared/protocol/http.ts';
import { printable } from './printable.ts';

type Cell = string | number | undefined;

export const timeOf = (atMs: number) => new Date(atMs).toISOString().replace(/\.\d+/, '');

export const historyColumns: Record<string, (entry: HistoryEntry) => Cell> = {
  REVISION: ({ revision }) => revision,
  KIND: ({ kind }) => kind,
  TICK: ({ tick }) => tick,
  BYTES: ({ bytes }) => bytes,
  SAVED: ({ savedAt }) => timeOf(savedAt),
  NAME: ({ name }) => name,
};

/** Prints rows as JSON, or in columns under the headings of `columns`. */
export function printRows<Row>(
  rows: readonly Row[],
  json: boolean | undefined,
  columns: Record<string, (row: Row) => Cell>,
) {
  if (json) return printJson(rows);
  const cellsOf = (row: Row) => Object.values(columns).map((cell) => printable(String(cell(row) ?? '')));
  const lines = [Object.keys(columns), ...rows.map(cellsOf)];
  const widths = Object.keys(columns).map((_, column) =>
    lines.reduce((widest, cells) => Math.max(widest, cells[column]?.length ?? 0), 0),
  );
  const pad = (cells: string[]) => cells.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  console.log(lines.map((cells) => pad(cells).join('  ').trimEnd()).join('\n'));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2).split('\n').map(printable).join('\n'));
}
