const LANES = 4;

/** Works through the items a few at a time, so as not to be a load itself. A failure stops it starting more. */
export async function inLanes<Item>(items: readonly Item[], work: (item: Item) => Promise<unknown>) {
  const errors: unknown[] = [];
  const queue = items.values();
  const lane = async () => {
    for (const item of queue) if (errors.length === 0) await work(item).catch((error) => errors.push(error));
  };
  await Promise.all(Array.from({ length: LANES }, lane));
  if (errors.length > 0) throw errors[0];
}
