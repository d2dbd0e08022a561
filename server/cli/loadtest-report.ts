import type { Moment } from '../loadtest/load-test.ts';
import type { Report } from '../loadtest/run.ts';
import { progressOf, type Table, tablesOf, titleOf, verdictOf } from '../loadtest/wording.ts';
import { printable } from './printable.ts';
import { printRows } from './table.ts';

const LOGGED_EVERY_SECONDS = 5;
const CLEAR_LINE = '\r\x1b[K';

export function printTable({ heads, rows }: Table): void {
  const columns = heads.map((head, column) => [head, (cells: string[]) => cells[column]]);
  printRows(rows, false, Object.fromEntries(columns));
  console.log();
}

export function printReport(report: Report): void {
  console.log(`${printable(titleOf(report))}\n`);
  for (const table of tablesOf(report)) printTable(table);
  console.log(verdictOf(report).map(printable).join('\n'));
}

/** One line that changes on a terminal, and a line now and then in a log. */
export function progressPrinter({ stderr } = process) {
  let logged: Moment | undefined;
  return {
    show(moment: Moment) {
      const line = progressOf(moment);
      if (stderr.isTTY) stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
      else if (moment.phase !== logged?.phase || moment.second >= logged.second + LOGGED_EVERY_SECONDS) {
        logged = moment;
        stderr.write(`${line}\n`);
      }
    },
    clear() {
      if (stderr.isTTY) stderr.write(CLEAR_LINE);
    },
  };
}
