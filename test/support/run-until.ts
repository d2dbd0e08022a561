/** Steps a run until something holds of its world, and returns the events on the way. */
export function runUntil(run, holds, mostTicks = 3000) {
  const events = [];
  for (let ticks = 0; !holds(run.world); ticks++) {
    if (ticks === mostTicks) throw new Error(`Still waiting at tick ${run.world.tick} for ${holds}`);
    events.push(...run.step().events);
  }
  return events;
}
