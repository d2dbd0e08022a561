import { island } from '../../server/games/island/index.ts';
import { offsetsWithin } from '../../server/games/island/nearby.ts';
import { runGame } from '../../server/testing/index.ts';
import { shortfall, upgradePrice } from '../../shared/island/prices.ts';
import { buildRefusal } from '../../shared/island/read-view.ts';
import { CENTRE, CRYSTAL_TILE, tileX, tileY } from '../../shared/island/terrain.ts';

const LONGEST_CAMPAIGN_TICKS = 8 * 2400;
const ringOf = (tile) => Math.max(Math.abs(tileX(tile) - CENTRE), Math.abs(tileY(tile) - CENTRE));
const rings = offsetsWithin(8)
  .map((offset) => CRYSTAL_TILE + offset)
  .sort((a, b) => ringOf(a) - ringOf(b));

/** Gathers and fights as the builder does, but spends everything on rings of wall round the crystal. */
function waller(setup) {
  const builder = island.bot(setup);
  return (view) => {
    const orders = builder(view).filter(([type]) => type === 'move' || type === 'act');
    const me = view.players.get(setup.character);
    if (!me || view.tick % 5 !== 0) return orders;
    const tile = rings.find((plot) => !buildRefusal(view, me, 'wall', plot));
    if (tile !== undefined) return [...orders, ['build', { kind: 'wall', tile }]];
    const weak = [...view.structures.values()].find(
      (wall) => upgradePrice(wall) && !shortfall(me, upgradePrice(wall)),
    );
    return weak ? [...orders, ['upgrade', { tile: weak.tile }]] : orders;
  };
}

/** The builder with its hands off the keys for five seconds in every ten, as a newcomer might play. */
function dawdler(setup) {
  const builder = island.bot(setup);
  const letGo = { move: { dx: 0, dy: 0 }, act: { held: false } };
  let held = letGo;
  return (view) => {
    const moment = view.tick % 200;
    if (moment >= 100) return moment === 100 ? Object.entries(letGo) : [];
    const orders = [...(moment === 0 ? Object.entries(held) : []), ...builder(view)];
    held = { ...held, ...Object.fromEntries(orders.filter(([type]) => type in held)) };
    return orders;
  };
}

export const styles = { idle: () => () => [], waller, dawdler, builder: island.bot };

/** One campaign, played only with players' commands. */
export function playCampaign({ style, difficulty, players, seed }) {
  const run = runGame(island, { seed, options: { difficulty } });
  for (let number = 1; number <= players; number++) {
    const character = `p${number}`;
    run.addBot(character, styles[style]({ character, seed: seed * 8 + number }));
  }
  const { world } = run;
  let lowest = world.crystal.health;
  while (world.outcome === 'playing' && world.tick < LONGEST_CAMPAIGN_TICKS) {
    run.step();
    lowest = Math.min(lowest, world.crystal.health);
  }
  return { outcome: world.outcome, night: world.wave.day, lowest, world };
}
