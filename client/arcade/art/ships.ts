import { type Skin, skins } from '../../../shared/arcade/content.ts';

/** Paths are SVG, for the canvas and the page alike. The nose points up, within 28 pixels of the origin. */
export interface ShipArt {
  name: string;
  /** In the player's colour. */
  hull: string;
  trim: string;
  trimColour: string;
}

/** Closes the right half of an outline, given as `x,y x,y ...`, with its mirror image. */
function mirrored(half: string, isRound: boolean): string {
  const right = half.split(' ').map((pair) => pair.split(',').map(Number) as [number, number]);
  const left = right.filter(([x]) => x !== 0).map(([x, y]) => [-x, y] as const);
  const points = [...right, ...left.reverse()];
  if (!isRound) return `M${points.join('L')}Z`;
  const middles = points.map(([x, y], index) => {
    const [nextX, nextY] = points[(index + 1) % points.length] ?? [x, y];
    return [(x + nextX) / 2, (y + nextY) / 2];
  });
  return `M${middles.at(-1)}${points.map((point, index) => `Q${point} ${middles[index]}`).join('')}Z`;
}

const ship = (name: string, trimColour: string, hull: string, trim: string, isRound = false): ShipArt => ({
  name,
  trimColour,
  hull: mirrored(hull, isRound),
  trim: mirrored(trim, isRound),
});

// biome-ignore format: a table
const ships = [
  ship('Dart', '#ffffff', '0,-27 8,-8 24,14 22,22 8,15 0,20', '0,-19 6,2 5,14 0,17'),
  ship('Swallow', '#ffe08a', '0,-26 6,-12 20,-6 28,12 8,3 12,26 0,14', '0,-18 4,-7 19,-1 4,0 0,11'),
  ship('Manta', '#d5fbff', '0,-16 7,-30 9,-12 38,8 8,10 2,20 0,34', '0,-12 21,4 4,6 0,18', true),
  ship('Trident', '#ffd23f', '0,-28 6,-16 5,4 15,4 14,-10 20,-22 24,-10 22,13 7,17 0,26', '0,-20 3,-13 3,8 19,7 18,11 4,14 0,20'),
  ship('Turtle', '#b6ff7a', '0,-32 8,-25 5,-16 32,-18 16,-2 18,10 25,27 7,18 0,28', '0,-16 14,-9 14,11 0,19', true),
  ship('Hammerhead', '#e4ecff', '0,-25 20,-22 20,-14 6,-12 8,0 21,13 6,11 4,18 12,27 0,23', '0,-22 16,-20 16,-17 3,-16 3,14 0,18'),
  ship('Catamaran', '#ff9d7a', '0,-14 6,-7 13,-5 18,-27 24,-6 23,24 14,24 13,12 0,15', '0,-8 7,-1 20,-1 20,7 0,10'),
  ship('Starfish', '#fff1c9', '0,-28 8,-10 27,-8 13,6 18,25 0,15', '0,-16 4,-5 15,-4 7,3 10,14 0,8'),
  ship('Crab', '#ffb3a1', '0,-8 13,-8 15,-16 7,-27 20,-23 26,-11 19,2 27,9 17,10 22,22 10,17 0,21', '0,-4 13,-3 14,8 7,14 0,16'),
  ship('Marlin', '#8ae9ff', '0,-30 2,-13 9,-3 25,-9 18,6 8,11 4,17 17,27 0,22', '0,-13 5,0 17,-2 5,7 0,18'),
  ship('Saucer', '#f4d0ff', '0,-26 18,-19 26,0 18,19 0,26', '0,-17 12,-12 17,0 12,12 0,17', true),
  ship('Squid', '#ffc2e8', '0,-29 19,-10 9,-7 10,7 22,23 11,17 10,28 4,16 0,27', '0,-22 10,-12 5,-9 6,10 0,13'),
  ship('Moth', '#fff59e', '0,-24 6,-9 28,-28 29,2 9,3 26,16 14,30 3,12 0,24', '0,-4 22,-18 22,-2 4,2 16,18 0,9', true),
  ship('Anchor', '#d9e2ec', '0,-28 7,-22 5,-16 15,-16 15,-10 6,-10 6,13 16,8 13,3 26,-4 25,12 13,22 0,27', '0,-23 3,-20 3,17 19,11 11,19 0,23'),
  ship('Crescent', '#c9c2ff', '0,-9 9,-8 15,-14 14,-27 24,-14 27,1 21,15 10,23 0,25', '0,4 12,1 21,-8 20,7 11,17 0,20'),
  ship('Leviathan', '#ffc83d', '0,-29 7,-20 5,-10 14,-14 27,-25 27,0 21,-3 17,9 11,4 5,12 3,19 10,27 0,24', '0,-22 3,-7 14,-9 23,-17 21,-8 11,-1 4,6 0,18'),
];

export const COCKPIT = mirrored('0,-11 5,-3 4,6 0,6', true);

export const shipArt = (skin: Skin): ShipArt => ships[skins.indexOf(skin)] as ShipArt;
