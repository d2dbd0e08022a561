// The tables, and a function for each write that takes several steps, so that every call is one statement.
import { DISCONNECTED_LEASE_MS, LEASE_MS } from '../../../../shared/protocol/time.ts';

/** Any change to this file needs a higher number, and a migration from the one before. */
export const LAYOUT_VERSION = 1;

/** The advisory lock under which one of several processes that start at once makes the tables. */
const SET_UP_LOCK = 0x7469_6465_6b65;

/** By default a table is vacuumed only once a fifth of it is dead. */
const VACUUM_EARLY = 'autovacuum_vacuum_scale_factor = 0.02';

const TABLES = `
create table tidekeep.layout (version integer not null);
insert into tidekeep.layout values (${LAYOUT_VERSION});

create table tidekeep.players (id text collate "C" primary key, value text not null);
create table tidekeep.marks (id text collate "C" primary key, value text not null);

-- Every commit rewrites this row. It is small, no index covers what changes, and its page has room for new versions.
-- So Postgres reuses the space of old versions as it goes, with no vacuum.
create table tidekeep.worlds (
  id text collate "C" primary key,
  fence text, process text collate "C", owner text,
  head bigint not null, head_position bigint not null, trimmed_to bigint not null, journal_end bigint not null
) with (fillfactor = 40);

create table tidekeep.records (id text collate "C" primary key, value text not null);

create table tidekeep.index_keys (key text collate "C", world text collate "C", primary key (key, world));
create index on tidekeep.index_keys (world);

create table tidekeep.revisions (
  world text collate "C", revision bigint, info text not null, bytes bytea not null, primary key (world, revision)
) with (${VACUUM_EARLY}, toast.${VACUUM_EARLY});
-- Snapshots are compressed already.
alter table tidekeep.revisions alter bytes set storage external;

create table tidekeep.chunks (
  world text collate "C", ends_at bigint, bytes bytea not null, primary key (world, ends_at)
) with (${VACUUM_EARLY}, toast.${VACUUM_EARLY});

create table tidekeep.tasks (
  kind text collate "C", id text collate "C", due_at float8 not null, data text not null, claim text,
  primary key (kind, id)
) with (${VACUUM_EARLY});
-- The condition always holds. It keeps a search by id off this index, which looks as cheap while the table is small.
create index on tidekeep.tasks (kind, due_at, id) where due_at is not null;

-- Sessions write here to have Postgres flush its log, each to its own row so that none waits for another.
create table tidekeep.flushes (slot integer primary key) with (fillfactor = 40);

-- A heartbeat then waits for no disk. A crash or a failover ends every lease, and fences keep each world to one writer.
create unlogged table tidekeep.leases (
  id text collate "C" primary key, info text not null, renewed_at timestamptz not null, lock_key bigint
) with (fillfactor = 40);`;

/** A busy server keeps its session, and with it its lock. A dead one does not, so only its lease ends early. */
const IS_LIVE = `
create function tidekeep.is_live(lease tidekeep.leases) returns boolean language sql as $$
  select case
    when lease.renewed_at > clock_timestamp() - interval '${DISCONNECTED_LEASE_MS} ms' then true
    when lease.renewed_at > clock_timestamp() - interval '${LEASE_MS} ms' then lease.lock_key is null
      or lease.lock_key = current_setting('tidekeep.lock_key', true)::bigint
      or not pg_try_advisory_xact_lock_shared(lease.lock_key)
    else false
  end
$$;`;

/** Tasks are locked in one order, so that two calls cannot each wait for the other. */
const CHANGE_TASKS = `
create function tidekeep.change_tasks(changes jsonb) returns void language plpgsql as $$
declare
  c record;
begin
  for c in
    select * from rows from (jsonb_to_recordset(changes) as (kind text, id text, "dueAt" float8, data text, claim text))
      with ordinality order by kind, id, ordinality
  loop
    if c."dueAt" is null then
      delete from tidekeep.tasks where kind = c.kind and id = c.id and (c.claim is null or claim = c.claim);
    elsif c.claim is null then
      insert into tidekeep.tasks values (c.kind, c.id, c."dueAt", coalesce(c.data, ''))
      on conflict (kind, id) do update set due_at = excluded.due_at, data = excluded.data, claim = null;
    else
      update tidekeep.tasks set due_at = c."dueAt", data = coalesce(c.data, '')
      where kind = c.kind and id = c.id and claim = c.claim;
    end if;
  end loop;
end $$;`;

/** In these functions a `start` and a `size` point into `blob`, which holds all of a call's bytes. */
const COMMIT = `
create function tidekeep.commit_writes(writes jsonb, blob bytea) returns text[] language plpgsql as $$
declare
  w record;
  verdict text;
  verdicts text[] = '{}';
  changes jsonb[] = '{}';
begin
  for w in
    select * from jsonb_to_recordset(writes)
      as (id text, fence text, "from" bigint, "to" bigint, start integer, size integer, tasks jsonb)
  loop
    update tidekeep.worlds set journal_end = w."to"
    where id = w.id and fence = w.fence and journal_end = w."from" and w."to" > w."from";
    verdict = 'stored';
    if not found then
      select case journal_end when w."to" then 'duplicate' else 'gap' end into verdict
      from tidekeep.worlds where id = w.id and fence = w.fence;
    elsif w.size > 0 then
      insert into tidekeep.chunks values (w.id, w."to", substr(blob, w.start, w.size)) on conflict do nothing;
      -- A journal that has this chunk already is damaged, and an error would fail every other world's write too.
      if not found then
        update tidekeep.worlds set journal_end = w."from" where id = w.id;
        verdict = 'gap';
      end if;
    end if;
    if verdict = 'stored' and w.tasks is not null then
      changes = changes || array(select jsonb_array_elements(w.tasks));
    end if;
    verdicts = array_append(verdicts, coalesce(verdict, 'fenced'));
  end loop;
  if changes <> '{}' then perform tidekeep.change_tasks(to_jsonb(changes)); end if;
  return verdicts;
end $$;`;

const PUT_RECORD = `
create function tidekeep.put_record(world_id text, new_record jsonb) returns void language plpgsql as $$
declare
  keys text[] = array(select jsonb_array_elements_text(new_record->'indexKeys'));
begin
  insert into tidekeep.records values (world_id, new_record->>'text')
  on conflict (id) do update set value = excluded.value;
  delete from tidekeep.index_keys where world = world_id and key <> all (keys);
  insert into tidekeep.index_keys select unnest(keys), world_id on conflict do nothing;
end $$;`;

const CREATE_WORLD = `
create function tidekeep.create_world(world_id text, w jsonb, blob bytea) returns boolean language plpgsql as $$
begin
  insert into tidekeep.worlds (id, head, head_position, trimmed_to, journal_end)
  values (world_id, (w->'head'->'revision')::bigint, (w->'head'->'position')::bigint,
    (w->'journal'->'trimmedTo')::bigint, (w->'journal'->'position')::bigint)
  on conflict do nothing;
  if not found then return false; end if;
  perform tidekeep.put_record(world_id, w->'record');
  insert into tidekeep.revisions select world_id, revision, info, substr(blob, start, size)
  from jsonb_to_recordset(w->'revisions') as (revision bigint, info text, start integer, size integer);
  insert into tidekeep.chunks select world_id, "to", substr(blob, start, size)
  from jsonb_to_recordset(w->'journal'->'chunks') as ("to" bigint, start integer, size integer);
  perform tidekeep.change_tasks(w->'tasks');
  return true;
end $$;`;

/** Takes a `WorldWrite`. Whoever changes a world first locks its row, so the checks hold until the end. */
const WRITE_WORLD = `
create function tidekeep.write_world(world_id text, w jsonb, blob bytea) returns boolean language plpgsql as $$
declare
  old tidekeep.worlds;
  number bigint = w->'revision'->>'revision';
  trim_to bigint = w->>'trimTo';
begin
  select * into old from tidekeep.worlds where id = world_id for update;
  if not found
    or (w ? 'ifFence' and old.fence is distinct from w->>'ifFence')
    or (w ? 'ifHead' and old.head <> (w->'ifHead')::bigint)
    or (w ? 'ifRecord' and not exists (select from tidekeep.records where id = world_id and value = w->>'ifRecord'))
    or (w ? 'ifFreeFor' and old.fence <> w->>'ifFreeFor'
      and exists (select from tidekeep.leases lease where id = old.process and tidekeep.is_live(lease)))
    or (w ? 'revision' and ((w->'revision'->'position')::bigint > old.journal_end
      or exists (select from tidekeep.revisions where world = world_id and revision >= number)))
  then return false; end if;

  if w ? 'record' then perform tidekeep.put_record(world_id, w->'record'); end if;
  if w ? 'owner' then
    update tidekeep.worlds set fence = w->'owner'->>'fence', process = w->'owner'->>'processId', owner = w->>'owner'
    where id = world_id;
  end if;
  if w ? 'revision' then
    insert into tidekeep.revisions values (world_id, number, w->'revision'->>'info', blob);
  end if;
  if w ? 'head' then
    update tidekeep.worlds set head = (w->'head'->'revision')::bigint, head_position = (w->'head'->'position')::bigint
    where id = world_id;
  end if;
  delete from tidekeep.revisions
  where world = world_id and revision = any (array(select jsonb_array_elements(w->'dropRevisions')::bigint));
  if trim_to > old.trimmed_to then
    update tidekeep.worlds set trimmed_to = trim_to where id = world_id;
    delete from tidekeep.chunks where world = world_id and ends_at > old.trimmed_to and ends_at <= trim_to;
  end if;
  return true;
end $$;`;

const DELETE_WORLD = `
create function tidekeep.delete_world(world_id text, if_fence text) returns boolean language plpgsql as $$
begin
  delete from tidekeep.worlds where id = world_id and (if_fence is null or fence = if_fence);
  if not found then return false; end if;
  delete from tidekeep.records where id = world_id;
  delete from tidekeep.index_keys where world = world_id;
  delete from tidekeep.revisions where world = world_id;
  delete from tidekeep.chunks where world = world_id;
  delete from tidekeep.tasks where kind = 'wake' and id = world_id;
  return true;
end $$;`;

/** Reads the catalogue itself, since the session's cache of it may not know what another process has just made. */
export const HAS_TABLES = `exists (select from pg_tables where schemaname = 'tidekeep' and tablename = 'layout')`;

/** One transaction, so a process that is killed leaves nothing half made. */
export const SET_UP = `
do $set_up$ begin
  set local lock_timeout = 0;
  perform pg_advisory_xact_lock(${SET_UP_LOCK});
  if ${HAS_TABLES} then return; end if;
  -- A role that was given the schema may lack the right to make one, which "if not exists" asks for.
  if not exists (select from pg_namespace where nspname = 'tidekeep') then create schema tidekeep; end if;
  ${[TABLES, IS_LIVE, CHANGE_TASKS, COMMIT, PUT_RECORD, CREATE_WORLD, WRITE_WORLD, DELETE_WORLD].join('\n')}
end $set_up$`;
