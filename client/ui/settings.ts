import { signal } from '@preact/signals';

export interface Settings {
  /** From 0 to 1. */
  volume: number;
  muted: boolean;
  reducedMotion: boolean;
  /** `auto` starts high and drops to low when frames are slow. */
  quality: 'auto' | 'high' | 'low';
  hints: boolean;
  /** An index into `playerColours`. */
  colour: number;
}

/** A browser that blocks site data throws on any use of its storage. Its owner can still play, unremembered. */
function ifAllowed<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** A signal that this browser remembers, and that its tabs share so that none overwrites another's. */
export function remembered<Value extends object>(name: string, defaults: Value) {
  const key = `tidekeep.${name}`;
  const read = (): Value => ({
    ...defaults,
    ...ifAllowed(() => JSON.parse(localStorage.getItem(key) ?? '{}')),
  });
  const value = signal(read());
  value.subscribe((latest) => ifAllowed(() => localStorage.setItem(key, JSON.stringify(latest))));
  addEventListener('storage', (event) => {
    if (event.key === key) value.value = read();
  });
  return value;
}

export const playerColours = [
  { name: 'Coral', css: '#ff6b5e' },
  { name: 'Sky', css: '#4db8ff' },
  { name: 'Sun', css: '#ffd23f' },
  { name: 'Mint', css: '#5fe3a1' },
  { name: 'Violet', css: '#b085ff' },
  { name: 'Orange', css: '#ff9f40' },
  { name: 'Pink', css: '#ff8fcf' },
  { name: 'Pearl', css: '#f2f0e6' },
] as const;

export const settings = remembered<Settings>('settings', {
  volume: 0.6,
  muted: false,
  reducedMotion: matchMedia('(prefers-reduced-motion: reduce)').matches,
  quality: 'auto',
  hints: true,
  colour: Math.floor(Math.random() * playerColours.length),
});
