import { settings } from './settings.ts';

/** ZzFX's parameters, in its order: volume, randomness, frequency, attack, sustain, release, shape... */
export type Sound = readonly (number | undefined)[];

export interface Tune {
  sound: Sound;
  beatMs: number;
  /** In semitones above the sound's own pitch. */
  notes: readonly number[];
}

/** A crowd that makes one sound at once is heard as one, not as a roar. */
const REPEAT_MS = 45;
const DEFAULT_RANDOMNESS = 0.05;

let synthesiser: typeof import('zzfx').ZZFX | undefined;
const built = new WeakMap<Sound, { samples: number[]; playedAt: number }>();
const playing = new Set<AudioBufferSourceNode>();
const notesToCome = new Set<ReturnType<typeof setTimeout>>();

// Importing ZzFX makes an AudioContext, which browsers keep silent unless a person has acted first.
for (const gesture of ['click', 'keyup', 'touchend']) {
  const load = async () => {
    synthesiser = (await import('zzfx')).ZZFX;
  };
  addEventListener(gesture, load, { once: true, capture: true });
}

/** Keep each sound in a constant: its samples are built once. `pan` runs from -1, left, to 1. */
export function playSound(sound: Sound, { volume = 1, pan = 0, rate = 1 } = {}): void {
  const { muted, volume: masterVolume } = settings.peek();
  if (!synthesiser || muted || document.hidden || volume <= 0) return;
  const [loudness, randomness = DEFAULT_RANDOMNESS, ...rest] = sound;
  const entry = built.get(sound) ?? { samples: synthesiser.buildSamples(loudness, 0, ...rest), playedAt: 0 };
  built.set(sound, entry);
  if (performance.now() - entry.playedAt < REPEAT_MS) return;
  entry.playedAt = performance.now();
  const detune = 1 + randomness * (Math.random() * 2 - 1);
  const source = synthesiser.playSamples([entry.samples], volume * masterVolume, rate * detune, pan);
  playing.add(source);
  source.onended = () => playing.delete(source);
}

export function playTune({ sound, beatMs, notes }: Tune): void {
  notes.forEach((note, beat) => {
    const timer = setTimeout(() => {
      notesToCome.delete(timer);
      playSound(sound, { rate: 2 ** (note / 12) });
    }, beat * beatMs);
    notesToCome.add(timer);
  });
}

/** Cuts off what is playing, and the rest of any tune. */
export function stopSounds(): void {
  for (const timer of notesToCome) clearTimeout(timer);
  notesToCome.clear();
  for (const source of playing) source.stop();
}
