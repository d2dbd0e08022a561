import { playerColours } from '../ui/settings.ts';

export const colourOfPlayer = ({ colour }: { colour: number }): string =>
  (playerColours[colour] ?? playerColours[0]).css;
