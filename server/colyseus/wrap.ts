// biome-ignore lint/suspicious/noExplicitAny: this matches a method with any parameters
type AnyMethod = (...args: any[]) => unknown;
type MethodAt<Target, Name extends keyof Target> = Extract<Target[Name], AnyMethod>;
type ParametersAt<Target, Name extends keyof Target> = Parameters<MethodAt<Target, Name>>;
type ResultAt<Target, Name extends keyof Target> = ReturnType<MethodAt<Target, Name>>;

/** Replaces a method on this one object. Colyseus has no hook for most of what happens in a room. */
export function wrap<Target extends object, Name extends keyof Target>(
  target: Target,
  name: Name,
  wrapper: (
    original: (...args: ParametersAt<Target, Name>) => ResultAt<Target, Name>,
    ...args: ParametersAt<Target, Name>
  ) => unknown,
): void {
  const original = (target[name] as AnyMethod).bind(target) as Parameters<typeof wrapper>[0];
  setMethod(target, name, (...args: ParametersAt<Target, Name>) => wrapper(original, ...args));
}

/** It is not enumerable, so that it is not taken for one of the object's fields. */
export function setMethod(target: object, name: PropertyKey, value: AnyMethod): void {
  Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable: false });
}
