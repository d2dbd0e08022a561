import type { ArcadeEvent } from '../../../shared/arcade/commands.ts';
import { FIELD } from '../../../shared/arcade/content.ts';
import type { Point } from '../../../shared/arcade/movement.ts';
import { playSound, type Sound } from '../../ui/sound.ts';
import { colourOf, enemyLooks, HURT, powerUpLooks } from '../art/looks.ts';
import { type ShownSession, secondsUntil } from '../session.ts';
import { middleOf } from './figure.ts';
import { powerUpSounds, sounds } from './sounds.ts';
import type { Sparks } from './sparks.ts';

const LAST_SECONDS = 5;

const playAt = (sound: Sound, { x }: Point, volume = 1) =>
  playSound(sound, { volume, pan: x / FIELD.width - 0.5 });

/** Turns what happens into sound and sparks: the server's events, and what changed between two patches. */
export class Feedback {
  #phase = '';
  #seconds = 0;
  #healths = new Map<string, number>();
  #appeared = new Map<string, boolean>();

  constructor(
    private readonly session: ShownSession,
    private readonly sparks: Sparks,
  ) {}

  event(event: ArcadeEvent): void {
    const { sparks, session } = this;
    const place = middleOf(event);
    const ship = session.view.players.get(event.player);
    const isOwn = event.player === session.character;
    if (!ship) return;
    if (event.type === 'collected') {
      const { name, colour } = powerUpLooks[event.kind];
      sparks.burst(place, colour, 16, 70);
      sparks.wave(
        place,
        colour,
        16,
        event.kind === 'Freeze' ? FIELD.width : 70,
        event.kind === 'Freeze' ? 900 : 450,
      );
      sparks.words(name, place, colour);
      playAt(powerUpSounds[event.kind], place, isOwn ? 1 : 0.5);
    } else if (event.type === 'destroyed') {
      sparks.beam(middleOf(ship), place, powerUpLooks.DestroyShip.colour);
      this.#explode(place, enemyLooks[event.kind].colour, 5);
      playAt(sounds.zap, place);
    } else if (event.type === 'wrecked') {
      this.#explode(place, colourOf(ship.colour), isOwn ? 16 : 5);
      playAt(sounds.wrecked, place);
    } else {
      sparks.wave(place, colourOf(ship.colour), 20, 140);
      sparks.words('Revived', place, '#ffffff');
      playAt(sounds.revived, place);
    }
  }

  patch(): void {
    this.#noticeHurt();
    this.#noticeArrivals();
    this.#noticeClock();
  }

  #explode(place: Point, colour: string, shakePixels: number): void {
    this.sparks.burst(place, colour, 40, 170);
    this.sparks.burst(place, '#ffffff', 14, 90);
    this.sparks.wave(place, colour, 20, 150);
    this.sparks.shake(shakePixels);
  }

  #noticeHurt(): void {
    const { view, character } = this.session;
    for (const [id, ship] of view.players) {
      const isHurt = ship.health < (this.#healths.get(id) ?? 0);
      this.#healths.set(id, ship.health);
      if (!isHurt) continue;
      this.sparks.blot(middleOf(ship), HURT);
      this.sparks.burst(middleOf(ship), HURT, 6, 80);
      if (id !== character) continue;
      this.sparks.shake(5);
      playAt(sounds.hurt, ship);
    }
  }

  #noticeArrivals(): void {
    const before = this.#appeared;
    this.#appeared = new Map();
    for (const [id, enemy] of this.session.view.enemies) {
      const hasAppeared = enemy.appearTick === 0;
      this.#appeared.set(id, hasAppeared);
      if (!hasAppeared && !before.has(id)) playAt(sounds.warning, enemy);
      if (hasAppeared && before.get(id) === false)
        this.sparks.wave(middleOf(enemy), enemyLooks[enemy.kind].colour, 30, 80);
    }
  }

  #noticeClock(): void {
    const { view } = this.session;
    const { phase, endTick } = view.clock;
    const seconds = secondsUntil(view, endTick);
    const isCounting = phase === 'countdown' || (phase === 'playing' && seconds <= LAST_SECONDS);
    if (isCounting && seconds !== this.#seconds) playSound(sounds.count);
    if (phase === 'playing' && this.#phase === 'countdown') playSound(sounds.go);
    if (this.#phase === 'playing' && phase !== 'playing') {
      if (phase !== 'countdown') playSound(phase === 'shop' ? sounds.cleared : sounds[phase]);
      if (phase === 'shop' || phase === 'won') this.#celebrate();
    }
    // On arriving and at each start, show the player which ship is theirs.
    const ship = view.players.get(this.session.character ?? '');
    if (ship && (this.#phase === '' || (phase === 'countdown' && this.#phase !== phase))) {
      this.sparks.wave(middleOf(ship), colourOf(ship.colour), 320, 36, 1200);
    }
    this.#phase = phase;
    this.#seconds = seconds;
  }

  #celebrate(): void {
    for (let colour = 0; colour < 8; colour++) {
      const place = { x: Math.random() * FIELD.width, y: Math.random() * FIELD.height };
      this.sparks.burst(place, colourOf(colour), 36, 260);
    }
  }
}
