import { type Schema, TypeContext } from '@colyseus/schema';
import type { Loose } from './graph.ts';

export type Class = new (...args: Loose[]) => object;

export interface DeclaredField {
  name: string;
  index: number;
  type: Loose;
}

const metadataOf = (type: Class): Loose => (type as Loose)[(Symbol as Loose).metadata];

export const isSchemaClass = (type: Class): boolean => metadataOf(type)?.['~__numFields'] !== undefined;

/** The synced fields of a schema class, inherited ones too. */
export function declaredFields(type: Class): DeclaredField[] {
  const metadata = metadataOf(type);
  return Array.from({ length: (metadata?.['~__numFields'] ?? -1) + 1 }, (_, index) => metadata[index]);
}

/** As written, and as esbuild and tsc compile it for older targets. */
const PRIVATE_FIELD = /\.#[\w$]|__privateAdd|__classPrivateField/;

/** Such fields can be neither read from outside nor made without the constructor. */
export const hasPrivateFields = (type: Class): boolean =>
  !!type.prototype && (PRIVATE_FIELD.test(String(type)) || hasPrivateFields(Object.getPrototypeOf(type)));

/** The names under which a room's classes are saved. */
export class Classes {
  readonly #labels = new Map<Class, string>();
  readonly #types = new Map<string, Class>();

  /** Every class that the state's schema can hold is known without being listed. */
  constructor(state: Class | undefined, listed: readonly Class[] = []) {
    const reachable = [state, ...listed].flatMap((type) => {
      if (!type) return [];
      return isSchemaClass(type) ? [...TypeContext.cache(type as typeof Schema).schemas.keys()] : [type];
    });
    const all = [...new Set<Class>(reachable)];
    for (const type of all) {
      // `schema()` calls every class that it is given no name for "klass".
      const named = type.name !== 'klass' && all.every((other) => other === type || other.name !== type.name);
      const fields = declaredFields(type).map(({ name }) => name);
      let label = named ? type.name : `${type.name}(${fields})`;
      while (this.#types.has(label)) label += "'";
      this.#labels.set(type, label);
      this.#types.set(label, type);
    }
  }

  labelOf(type: Class): string | undefined {
    return this.#labels.get(type);
  }

  /** Where a field admits only one class, that class may have been renamed since. */
  resolve(label: string | undefined, declared?: Class): Class | undefined {
    if (label === undefined) return declared;
    const found = this.#types.get(label);
    if (!declared || found === declared || found?.prototype instanceof declared) return found;
    return [...this.#labels.keys()].some((type) => type.prototype instanceof declared) ? undefined : declared;
  }
}
