import { crystalMaxHealth } from '../../../../shared/island/content.ts';
import { CRYSTAL_TILE } from '../../../../shared/island/terrain.ts';
import type { IslandView } from '../../../../shared/island/view.ts';
import { sounds } from '../../sounds.ts';
import type { Brush } from '../brush.ts';
import { fading, LONG_AGO, wobble } from '../easing.ts';
import type { Effects } from '../effects.ts';
import { asLoss } from '../labels.ts';
import { CRYSTAL_HEIGHT, crystalLooks } from '../looks.ts';
import { paint } from '../models/paint.ts';
import { healthColour, type Layer, placeOf } from './layer.ts';

const place = placeOf(CRYSTAL_TILE);
const MOTES = 10;

export class Crystal implements Layer {
  #level = 0;
  #health = 0;
  #struckAt = LONG_AGO;

  constructor(private readonly effects: Effects) {}

  sync({ crystal: { level, health } }: IslandView, fresh: boolean): void {
    if (!fresh && level > this.#level) this.#burst(paint.gold, sounds.upgrade);
    if (!fresh && health < this.#health) this.#strike(this.#health - health, health === 0);
    this.#level = level;
    this.#health = health;
  }

  draw(brush: Brush): void {
    const { x, y } = place;
    const { plinth, gem } = crystalLooks[this.#level - 1] as (typeof crystalLooks)[number];
    const { darkness } = brush.sky;
    brush.model(plinth, { x, y, scale: 0.85 });
    brush.shadow(x, y, 1, 0);
    if (this.#health === 0) return;

    const struck = brush.seconds - this.#struckAt;
    const pulse = Math.sin(brush.idleSeconds * 1.8);
    const height = 1.75 + this.#level * 0.15 + pulse * 0.08;
    const scale = 1.1 + this.#level * 0.14;
    brush.model(gem, {
      x,
      y,
      height,
      scale,
      heading: brush.idleSeconds * 0.6,
      lean: wobble(struck) * 0.15,
      flash: fading(struck, 0.2) * 0.5,
    });
    brush.glows.add(x, y, height, 2.4 + pulse * 0.15, 0x30b8ff, 0.14 + darkness * 0.5);
    brush.lamps.light(x, y, 5 + this.#level, struck < 0.25 ? 0xff6070 : 0x60c8ff, 0.08 + darkness * 0.55);
    for (let mote = 0; mote < MOTES; mote++) {
      const age = (brush.idleSeconds * 0.22 + mote / MOTES) % 1;
      const angle = mote * 2.4 + age * 3;
      brush.glows.add(
        x + Math.cos(angle) * 0.9,
        y + Math.sin(angle) * 0.9,
        0.4 + age * 3,
        0.14,
        paint.crystal,
        Math.sin(age * Math.PI),
      );
    }
    const share = this.#health / crystalMaxHealth(this.#level);
    if (share < 1) brush.bars.add(x, y, height + 1.7, 1.7, share, healthColour(share));
    this.effects.labels.show(this, {
      x,
      y,
      text: 'Crystal',
      kind: 'name',
      colour: 'var(--crystal)',
      edge: 'only',
    });
  }

  #strike(damage: number, shattered: boolean): void {
    const { effects } = this;
    this.#struckAt = effects.seconds;
    effects.particles.chips(place, 1.5, paint.crystal, 4);
    effects.labels.float(this, damage, { ...place, height: CRYSTAL_HEIGHT, kind: 'loss', format: asLoss });
    effects.sound(sounds.crack, place);
    if (shattered) this.#burst(paint.crystal, sounds.blast);
  }

  #burst(colour: number, sound: typeof sounds.blast): void {
    const { effects } = this;
    effects.particles.chips(place, 1.5, colour, 50, 5);
    effects.particles.sparks(place, 1.5, colour, 40, 4);
    effects.particles.flash(place, 1.5, colour, 5, 0.9);
    effects.particles.ripple(place, colour, 16, 1.6);
    effects.sound(sound, place);
    effects.shake(0.35);
  }
}
