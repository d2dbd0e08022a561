/**
 * For objects that the world holds for under a second. While many worlds load, V8 sees such objects outlive its
 * collections, and from then on puts all that the same literal makes straight into the old generation, where they pile
 * up until a full collection. It keeps no such record for a copy.
 */
export const shortLived = <Fields extends object>(fields: Fields): Fields => ({ ...fields });
