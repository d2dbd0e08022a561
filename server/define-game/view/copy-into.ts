import { ArraySchema, MapSchema } from '@colyseus/schema';
import { type Any, entriesOfRecord, type Shape, wireKeyOf } from './shape.ts';

/**
 * Brings Colyseus's own objects up to date with some plain data, in place where it can, and returns them.
 * Rooms do not come this way. It serves the test kit, and a game that calls `mirror`'s `project` from its own.
 */
export function copyInto(shape: Shape, shown: Any, value: Any, world: unknown): Any {
  switch (shape.kind) {
    case 'primitive':
      return value;
    case 'union':
      return copyInto(shape.options[shape.choose(value)] as Shape, shown, value, world);
    case 'object': {
      const object: Any = shown instanceof shape.Class ? shown : new shape.Class();
      copyFields(shape, object, value, world);
      return object;
    }
    case 'array': {
      const list = shown ?? new ArraySchema();
      while (list.length > value.length) list.pop();
      for (const [at, item] of value.entries()) {
        const next = copyInto(shape.item, list[at], item, world);
        if (at >= list.length) list.push(next);
        else if (list[at] !== next) list[at] = next;
      }
      return list;
    }
    case 'map': {
      const map = shown ?? new MapSchema();
      const { key: keyField } = shape;
      const [ids, items] =
        keyField === undefined ? entriesOfRecord(value) : [value.map((item: Any) => item[keyField]), value];
      const live = new Map<string, unknown>(ids.map((id: unknown, at: number) => [wireKeyOf(id), items[at]]));
      for (const [key, item] of live) map.set(key, copyInto(shape.item, map.get(key), item, world));
      if (map.size > live.size) for (const key of [...map.keys()]) if (!live.has(key)) map.delete(key);
      return map;
    }
  }
}

export function copyFields(
  { fields }: Shape & { kind: 'object' },
  shown: Any,
  value: Any,
  world: unknown,
): void {
  for (const { name, shape, source } of fields) {
    const field = typeof source === 'function' ? source(value, world) : value[source];
    shown[name] =
      field === undefined || field === null ? undefined : copyInto(shape, shown[name], field, world);
  }
}
