// How a SavedRoom reaches into Colyseus, which has no hooks for most of what it does.
import { matchMaker } from '@colyseus/core';
import type { Loose } from './graph/graph.ts';

const DISPOSING = 2;

export type Method = (...args: Loose[]) => Loose;

/** Replaces a method on this object alone. One that is absent does nothing. */
export function wrap(
  target: Loose,
  name: string,
  wrapper: (original: Method, ...args: Loose[]) => unknown,
): void {
  const original: Method = target[name]?.bind(target) ?? (() => {});
  target[name] = (...args: unknown[]) => wrapper(original, ...args);
}

export const isClosing = (room: Loose): boolean => room._internalState === DISPOSING;

export const isShuttingDown = (): boolean => matchMaker.state === matchMaker.MatchMakerState.SHUTTING_DOWN;
