// JavaScript does not report that an object has gained a field, and listing the keys of every schema on every tick
// costs more than all else that is journalled. But an assignment to a missing field is passed up the prototype chain,
// so a proxy at the end of that chain hears of it. Fields that exist are found before the proxy, and cost no more.

const watched = new WeakSet<object>();

/**
 * Calls back whenever an object whose class has the same base class as this one is assigned a field that it lacked.
 * `usualKeys` are assigned to every instance. They are not reported, so that creating one is as quick as it was.
 * A base class keeps its first listener. `Object.defineProperty` assigns nothing, and is not reported.
 */
export function watchNewFields(
  prototype: object,
  gained: (object: object) => void,
  usualKeys: readonly PropertyKey[] = [],
): void {
  const parent: object | null = Object.getPrototypeOf(prototype);
  if (parent === null || watched.has(prototype)) return;
  watched.add(prototype);
  if (parent !== Object.prototype) {
    watchNewFields(parent, gained, usualKeys);
    return;
  }
  const set = (target: object, key: PropertyKey, value: unknown, object: object) => {
    if (typeof key === 'string') gained(object);
    return Reflect.set(target, key, value, object);
  };
  for (const key of usualKeys) Object.defineProperty(prototype, key, { writable: true });
  Object.setPrototypeOf(prototype, new Proxy({}, { set }));
}
