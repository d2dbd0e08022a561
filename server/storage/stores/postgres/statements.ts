import { LEASE_MS } from '../../../../shared/protocol/time.ts';
import type { Table } from '../../engine.ts';
import type { Statement } from './session.ts';

const JOURNAL_PAGE = { bytes: 2 * 1024 * 1024, chunks: 4096 };

function named<Name extends string>(prefix: string, texts: Record<Name, string>): Record<Name, Statement> {
  const entries = Object.entries(texts).map(([name, text]) => [name, { name: `${prefix}.${name}`, text }]);
  return Object.fromEntries(entries);
}

/** Takes the id, and then what `WorldParts` asks for. A revision or a position of -1 stands for the head's. */
const READ_WORLD = `
select head, journal_end, trimmed_to,
  (select value from tidekeep.records where $2 and id = w.id) as record,
  (select w.owner from tidekeep.leases lease where $3 and id = w.process and tidekeep.is_live(lease)) as owner,
  case $4
    when 'head' then (select json_agg(json_build_array(revision, info)) from tidekeep.revisions
      where world = w.id and revision = w.head)
    when 'all' then (select json_agg(json_build_array(revision, info)) from tidekeep.revisions where world = w.id)
  end as infos,
  (select encode(bytes, 'base64') from tidekeep.revisions
    where world = w.id and revision = case $5::bigint when -1 then w.head else $5 end) as bytes,
  page.chunks,
  exists (select from tidekeep.chunks where world = w.id and ends_at > page.last) as has_more
from tidekeep.worlds w, lateral (
  select json_agg(json_build_array(ends_at, encode(bytes, 'base64')) order by ends_at) as chunks, max(ends_at) as last
  from (
    select ends_at, bytes, sum(length(bytes)) over (order by ends_at rows unbounded preceding) - length(bytes) as before
    from tidekeep.chunks
    where world = w.id and ends_at > case $6::bigint when -1 then w.head_position else $6 end
    order by ends_at limit ${JOURNAL_PAGE.chunks}
  ) first_chunks where before < ${JOURNAL_PAGE.bytes}
) page
where id = $1`;

export interface WorldRow {
  /** The driver gives a bigint as text. */
  head: string;
  journal_end: string;
  trimmed_to: string;
  record: string | null;
  owner: string | null;
  infos: [number, string][] | null;
  bytes: string | null;
  chunks: [number, string][] | null;
  has_more: boolean;
}

const TASK = 'kind, id, due_at as "dueAt", data';

export const statements = named('tidekeep', {
  createWorld: 'select tidekeep.create_world($1, $2, $3) as value',
  readWorld: READ_WORLD,
  writeWorld: 'select tidekeep.write_world($1, $2, $3) as value',
  deleteWorld: 'select tidekeep.delete_world($1, $2) as value',
  commit: 'select tidekeep.commit_writes($1, $2) as value',

  // These take the id before the page, its size, and whether records are wanted.
  listPlayers:
    'select id, case when $3 then value end as value from tidekeep.players where id > $1 order by id limit $2',
  listWorlds: `
    select id, (select value from tidekeep.records where $3 and id = w.id)
    from tidekeep.worlds w where id > $1 order by id limit $2`,
  listIndexed: `
    select world as id, (select value from tidekeep.records where $3 and id = world)
    from tidekeep.index_keys where key = $4 and world > $1 order by world limit $2`,

  renewLease: `
    with lapsed as (
      delete from tidekeep.leases where id in (
        select id from tidekeep.leases where id <> $1 and renewed_at < now() - interval '${LEASE_MS} ms'
        for update skip locked))
    insert into tidekeep.leases values ($1, $2, clock_timestamp(), $3)
    on conflict (id) do update set info = excluded.info, renewed_at = excluded.renewed_at, lock_key = excluded.lock_key`,
  endLease: 'delete from tidekeep.leases where id = $1',
  listProcesses: 'select info as value from tidekeep.leases lease where tidekeep.is_live(lease) order by id',

  changeTasks: 'select tidekeep.change_tasks($1)',
  // These two look each task up by its key. As joins, they would scan the table once it had outgrown their plans.
  claimTasks: `
    with due as materialized (
      select * from tidekeep.tasks where kind = $1 and due_at <= $3 order by due_at, id limit $5 for update skip locked
    ), claimed as (
      insert into tidekeep.tasks select * from due on conflict (kind, id) do update set claim = $2, due_at = $4
    )
    select ${TASK} from due order by due_at, id`,
  readTasks: `
    select ${TASK} from unnest($2::text[]) wanted,
      lateral (select * from tidekeep.tasks where kind = $1 and id = wanted limit 1) task`,
  pageTasks: `select ${TASK} from tidekeep.tasks where kind = $1 and id > $2 order by id limit $3`,

  usage: `
    select sum(pg_total_relation_size(oid)) as value from pg_class
    where relnamespace = 'tidekeep'::regnamespace and relkind = 'r'`,
});

const statementsFor = (table: Table) =>
  named(`tidekeep.${table}`, {
    get: `select value from tidekeep.${table} where id = $1`,
    put: `insert into tidekeep.${table} values ($1, $2) on conflict (id) do update set value = excluded.value returning id`,
    add: `insert into tidekeep.${table} values ($1, $2) on conflict do nothing returning id`,
    replace: `update tidekeep.${table} set value = $2 where id = $1 and value = $3 returning id`,
    remove: `delete from tidekeep.${table} where id = $1 and ($2::text is null or value = $2) returning id`,
  });

export const tableStatements = { players: statementsFor('players'), marks: statementsFor('marks') };
