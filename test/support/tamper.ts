/** All that a store holds of one world. */
export async function contentsOf(store, id) {
  const infos = await store.listRevisions(id);
  const revisions = await Promise.all(
    infos.map(async (info) => ({ info, bytes: await store.readRevision(id, info.revision) })),
  );
  return { record: (await store.getWorld(id)).record, revisions, journal: await store.readJournal(id, 0) };
}

/** Changes a stored world that nobody is playing, as a failing disk might. */
export async function tamper(store, id, change) {
  const contents = await contentsOf(store, id);
  change(contents);
  await store.deleteWorld(id);
  await store.createWorld(contents);
}

export function flipBit(holder) {
  holder.bytes = Uint8Array.from(holder.bytes);
  holder.bytes[holder.bytes.length - 3] ^= 4;
}

export function cutShort(holder) {
  holder.bytes = holder.bytes.slice(0, -20);
}
