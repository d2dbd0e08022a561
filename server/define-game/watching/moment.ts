import { z } from 'zod';

const count = z.int().min(0).optional();

/** With no field, it is the newest moment. */
export const momentSchema = z
  .strictObject({ tick: count, position: count, revision: count })
  .refine(
    ({ tick, position }) => tick === undefined || position === undefined,
    'give a tick or a position, not both',
  );

export const chosenMoment = momentSchema.refine(
  (moment) => Object.keys(moment).length > 0,
  'give a revision, a tick or a position',
);
