export const resourceKinds = ['gold', 'wood', 'stone'] as const;
export type Resource = (typeof resourceKinds)[number];
export type Purse = Record<Resource, number>;
export type Price = Partial<Purse>;

/** The keys of a content table, typed so that `z.enum` takes them. */
export const kindsOf = <Kind extends string>(table: Record<Kind, unknown>) =>
  Object.keys(table) as [Kind, ...Kind[]];
