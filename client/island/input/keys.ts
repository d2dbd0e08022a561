import { type ItemKind, type StructureKind, structureKinds } from '../../../shared/island/content.ts';

const NUMBER_ROW = '1234567890';

/** A structure's key follows from its place in the table. Past the tenth there is none. */
export const structureKey = (kind: StructureKind): string => NUMBER_ROW.charAt(structureKinds.indexOf(kind));

export const structureKeyRange = `1–${NUMBER_ROW.slice(0, structureKinds.length).at(-1)}`;

export const itemKeys: Record<ItemKind, string> = { potion: 'Z', clock: 'X', bed: 'C' };
