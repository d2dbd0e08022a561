import {
  type ArmourKind,
  type EnemyKind,
  enemyKinds,
  type ItemKind,
  type ObstacleKind,
  obstacleKinds,
  type StructureKind,
  structureKinds,
  structureTypes,
  type WeaponKind,
} from '../../../../shared/island/content.ts';
import type { Tuple } from './folder.ts';

interface Spelling {
  /** The Java method that makes it. Here it only selects a row. */
  method?: string;
  name: string;
  texture?: string;
  /** Matches its names and textures in every version, in lower case and without punctuation. */
  pattern: RegExp;
}

/** Only for what Atlantis Sinks has. Any other kind is written as a stand-in. */
type Spellings<Id extends string> = Partial<Record<Id, Spelling>>;

const scenery = (file: string) => `images/landscape_objects/${file}.png`;

// biome-ignore format: a table
const obstacleSpellings = {
  spikyBush:  { method: 'createSpikyTree',        name: 'SpikeyBush',     pattern: /spike?y|cypress/, texture: scenery('cypress-tree-60x100') },
  tree:       { method: 'createTree',             name: 'Tree',           pattern: /tree/,            texture: scenery('leftPalmTree') },
  rock:       { method: 'createRock',             name: 'Rock',           pattern: /rock|seastack|marblestone|limestone/, texture: 'images/seastack1.png' },
  pillar:     { method: 'createPillar',           name: 'Pillar',         pattern: /pillar/,          texture: scenery('pillar') },
  shell:      { method: 'createShell',            name: 'Shell',          pattern: /shell/,           texture: 'images/65x33_tiles/shell.png' },
  wreckFront: { method: 'createShipwreckFront',   name: 'ShipwreckFront', pattern: /wreckfront/,      texture: 'images/shipWreckFront.png' },
  wreckBack:  { method: 'createShipwreckBack',    name: 'ShipwreckBack',  pattern: /wreckback/,       texture: 'images/shipWreckBack.png' },
  fence:      { method: 'createWoodenFence',      name: 'Fence',          pattern: /fence/,           texture: scenery('wooden-fence-60x60') },
  vine:       { method: 'createVine',             name: 'Vine',           pattern: /vine/,            texture: scenery('vines') },
  geyser:     { method: 'createGeyser',           name: 'Geyser',         pattern: /geyser/,          texture: scenery('geyser') },
  chalice:    { method: 'createAoeSpeedArtefact', name: 'Chalice',        pattern: /chalice/,         texture: scenery('chalice') },
} satisfies Spellings<ObstacleKind>;

// biome-ignore format: a table
const structureSpellings = {
  wall:       { method: 'createWall',   name: 'wall',        pattern: /wall/ },
  tower1:     { method: 'createTower1', name: 'tower1',      pattern: /tower1/ },
  tower2:     { method: 'createTower2', name: 'tower2',      pattern: /towr?er2/ },
  tower3:     { method: 'createTower3', name: 'tower3',      pattern: /tower3/ },
  trap1:      { method: 'createTrap',   name: 'trap',        pattern: /trap(?!2)/ },
  trap2:      { method: 'createTrap',   name: 'trap2',       pattern: /trap2/ },
  quarry:     {                         name: 'stoneQuarry', pattern: /quarry/ },
  woodCutter: {                         name: 'woodCutter',  pattern: /woodcutter|^wood$/ },
} satisfies Spellings<StructureKind>;

// biome-ignore format: a table
const enemySpellings = {
  crab:     { method: 'createPirateCrabEnemy',  name: 'Mr. Crabs',       pattern: /crab/ },
  eel:      { method: 'createElectricEelEnemy', name: 'Mr. Electricity', pattern: /electric|^eel/ },
  starfish: { method: 'createStarFishEnemy',    name: 'Mr. Starfish',    pattern: /starfish/ },
  boss:     { method: 'createMeleeBoss',        name: 'Boss',            pattern: /boss/ },
} satisfies Spellings<EnemyKind>;

export const weaponNames: Record<WeaponKind, string> = {
  axe: 'AXE',
  bow: 'BOW_AND_ARROW',
  sword: 'SWORD',
  trident: 'TRIDENT',
};
export const armourNames: Record<ArmourKind, string> = {
  shield: 'SHIELD',
  helmet: 'HELMET',
  chestplate: 'CHESTPLATE',
};
export const itemNames = { potion: 'HEALTH_POTION', clock: 'CLOCK', bed: 'BED' } as const satisfies Record<
  ItemKind,
  string
>;

/** A kind of thing on the island. */
export type Kind = {
  /** The note for a thing that the island lacks, and replaces with the nearest that it has. */
  substitution?: string;
} & (
  | { group: 'obstacles'; kind: ObstacleKind }
  | { group: 'structures'; kind: StructureKind }
  | { group: 'enemies'; kind: EnemyKind }
);

const islandKinds: Kind[] = [
  ...structureKinds.map((kind) => ({ group: 'structures' as const, kind })),
  ...enemyKinds.map((kind) => ({ group: 'enemies' as const, kind })),
  ...obstacleKinds.map((kind) => ({ group: 'obstacles' as const, kind })),
];

const rows = (group: Kind['group'], table: Record<string, Spelling>) =>
  Object.entries(table).map(([kind, spelling]) => ({ ...spelling, group, kind }) as Kind & Spelling);

// biome-ignore format: a table
const spelledKinds: (Kind & Spelling)[] = [
  ...rows('structures', structureSpellings),
  ...rows('enemies', enemySpellings),
  ...rows('obstacles', obstacleSpellings),
  { method: 'createTurret',    name: 'turret',    pattern: /turret/,    group: 'structures', kind: 'tower1', substitution: 'Made each turret a tower 1' },
  { method: 'createBillboard', name: 'Billboard', pattern: /billboard/, group: 'obstacles',  kind: 'fence',  substitution: 'Made each billboard a fence' },
];

function standInFor(type: Kind): Spelling {
  if (type.group === 'enemies') return enemySpellings.crab;
  if (type.group === 'obstacles') return obstacleSpellings.rock;
  const { role } = structureTypes[type.kind];
  const alike = spelledKinds.find(
    (row) => row.group === 'structures' && structureTypes[row.kind].role === role,
  );
  return alike ?? structureSpellings.wall;
}

/** How a kind is written. A stand-in has a `tag` for the end of its name, by which `kindOf` knows it again. */
export function spellingOf(type: Kind): Spelling & { tag?: string } {
  const own = spelledKinds.find(({ group, kind }) => group === type.group && kind === type.kind);
  return own ?? { ...standInFor(type), tag: tagOf(type) };
}

const tagOf = ({ group, kind }: Kind) => `#${group}.${kind}`;
const plain = (text: string) => text.toLowerCase().replace(/[@(].*|[^a-z\d]/g, '');
const fileStem = (path: string) => path.replace(/^.*[/\\]|\.\w+$/g, '');

/** By its tag, else by its method, else by its name, else by its texture. */
export function kindOf({ creationMethod, name, texture }: Tuple): Kind | undefined {
  const tagged = name?.includes('#') && islandKinds.find((type) => name.endsWith(tagOf(type)));
  if (tagged) return tagged;
  const method = plain(creationMethod ?? '');
  const made = spelledKinds.filter((kind) => kind.method?.toLowerCase() === method);
  const matching = (text: string) =>
    (made.length > 0 ? made : spelledKinds).find(({ pattern }) => pattern.test(text));
  return matching(plain(name ?? '')) ?? made[0] ?? matching(plain(fileStem(texture ?? '')));
}

/** Older saves give a tower's level in its texture: `TOWER1III.png` is level 3. */
export const levelInTexture = ({ texture }: Tuple): number | undefined =>
  /towr?er\d(i+)\./i.exec(texture ?? '')?.[1]?.length;
