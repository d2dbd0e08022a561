/** Why a command may be refused: the code of the rejection, and what to tell the player. */
export const refusals = {
  paused: 'The game is paused',
  over: 'The game is over',
  dead: 'Wait until you are back',
  sea: 'You can only build on land',
  occupied: 'Something is already there',
  player_in_way: 'Someone is standing there',
  enemy_in_way: 'An enemy is in the way',
  too_far: 'Too far away',
  too_many: 'There is no room for more',
  need_gold: 'Not enough gold',
  need_wood: 'Not enough wood',
  need_stone: 'Not enough stone',
  no_structure: 'Nothing is built there',
  top_level: 'Already at the top level',
  undamaged: 'It needs no repair',
  shop_closed: 'The shop is closed at night',
  owned: 'You already have that',
  not_owned: 'You do not have that',
  full_health: 'You are at full health',
  not_won: 'Win the campaign first',
  not_day: 'Night is already on its way',
  too_fast: 'Wait a moment',
} as const;

export type RefusalCode = keyof typeof refusals;
