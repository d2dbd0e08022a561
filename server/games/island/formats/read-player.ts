import { itemKinds, kindsOf, playerRules, weaponTypes } from '../../../../shared/island/content.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
import { limits } from '../../../../shared/protocol/limits.ts';
import { typedText } from '../../../define-game/game-api.ts';
import { newPlayer } from '../entities.ts';
import type { Player } from '../world.ts';
import type { Folder } from './folder.ts';
import { armourNames, itemNames, weaponNames } from './kinds.ts';
import type { Notes } from './notes.ts';
import { fromScreen, ontoMap, scaleOf } from './places.ts';

type Saved = NonNullable<Folder['Player']>;
type State = Saved['playerState'];

/** Atlantis Sinks has one player, who has no name. */
export const unnamedPlayer = (): Player => newPlayer('p1', 'Player');

function equip(player: Player, state: State, notes: Notes): void {
  const upper = (name: string | null | undefined) => name?.trim().toUpperCase() ?? 'NULL';
  const named = [...(state.equipmentList ?? []), state.weapon, state.armor, state.chestplate, state.helmet];
  const weaponNamed = (name: string) => kindsOf(weaponNames).find((kind) => weaponNames[kind] === name);
  player.weapon = weaponNamed(upper(state.weapon)) ?? null;
  player.weapons = [];
  for (const name of new Set(named.map(upper))) {
    const weapon = weaponNamed(name);
    const armour = kindsOf(armourNames).find((kind) => armourNames[kind] === name);
    if (weapon) player.weapons.push(weapon);
    else if (armour) player.armour.push(armour);
    else if (name !== 'NULL') notes.add('Dropped unknown equipment', name);
  }
  for (const item of itemKinds) {
    const saved = state.items?.[itemNames[item]] ?? 0;
    player.items[item] = notes.fit(`the count of ${itemNames[item]}`, saved, 0, islandLimits.itemsOfAKind);
  }
  for (const name of state.items?.unknown ?? []) notes.add('Dropped unknown items', name);
  for (const name of state.buildings?.unknown ?? [])
    notes.add('Dropped buildings that were bought but not placed', name);
}

const isLaterLayout = (state: State) => state.armor !== undefined || state.equipmentList !== undefined;

/** In the later layout `attack` is the weapon's multiplier. On the island the weapon has it. */
function baseAttack({ weapon }: Player, state: State, notes: Notes): number | null | undefined {
  if (!isLaterLayout(state)) return state.attack;
  const multiplier = weapon ? weaponTypes[weapon].attack : 1;
  if (state.attack !== multiplier) {
    notes.add(`The attack multiplier is the weapon's, ${multiplier}, and not the saved ${state.attack ?? 0}`);
  }
  return state.baseAttack ?? playerRules.attack;
}

export function readPlayer(saved: Saved, notes: Notes): Player {
  const { position, playerState: state } = saved;
  const usual = unnamedPlayer();
  const name = typedText(limits.playerNameLength).safeParse(state.playerName ?? usual.name).data;
  if (!name) notes.add("Dropped the player's name, which is not a short line of text");
  if (!position) notes.add('The player has no position, and starts by the crystal');
  const scale = isLaterLayout(state) ? 1 : scaleOf([saved], notes, 'Player.json');
  const point = position ? fromScreen(position, scale) : usual;
  const player = newPlayer(usual.id, name ?? usual.name, ontoMap(point, 'the player', notes));
  equip(player, state, notes);
  const values = { ...state, attack: baseAttack(player, state, notes) };
  for (const field of ['gold', 'wood', 'stone', 'health', 'attack', 'defence'] as const) {
    const max = field === 'health' ? playerRules.health : islandLimits.amount;
    player[field] = notes.fitOr(usual[field], `the player's ${field}`, values[field], 0, max);
  }
  if (player.health === 0) notes.add('The player was dead, and comes back at the crystal');
  notes.unknownFields(saved, position, state);
  return player;
}
