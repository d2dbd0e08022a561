import { itemKinds, structureKinds } from '../../../shared/island/content.ts';
import { CRYSTAL_TILE, type Point, tileAt } from '../../../shared/island/terrain.ts';
import { settings } from '../../ui/settings.ts';
import { walkKeys } from '../../ui/walk-keys.ts';
import type { Play } from '../play.ts';
import type { Controls } from './controls.ts';
import { itemKeys, structureKey } from './keys.ts';
import { nearestOn } from './targets.ts';

const heldKeys = new Set([...Object.values(walkKeys).flat(), 'Space']);
const ghostSteps: Record<string, Point> = {
  KeyI: { x: 0, y: -1 },
  KeyJ: { x: -1, y: 0 },
  KeyK: { x: 0, y: 1 },
  KeyL: { x: 1, y: 0 },
};
/** The key that opens one of these also closes it. */
const panelKeys: Record<string, string> = { KeyB: 'shop', KeyT: 'players' };
const SELECT_REACH = 3;

export function toggleSound(): void {
  settings.value = { ...settings.peek(), muted: !settings.peek().muted };
}

function selectNearest(play: Play): void {
  const place = nearestOn(
    [...play.view.structures.values(), { tile: CRYSTAL_TILE }],
    play.motion.own,
    SELECT_REACH,
  );
  if (play.isSelectable(play.hover)) play.select(play.hover);
  else if (place) play.select(tileAt(place.x, place.y));
}

const shortcuts: Record<string, (play: Play) => unknown> = {
  ...Object.fromEntries(
    structureKinds.map((kind) => [`Digit${structureKey(kind)}`, (play: Play) => play.takeTool(kind)]),
  ),
  ...Object.fromEntries(
    itemKinds.map((item) => [`Key${itemKeys[item]}`, (play: Play) => play.command('use', { item })]),
  ),
  KeyQ: (play) => play.takeWeapon(),
  KeyE: selectNearest,
  KeyR: (play) => play.rotate(),
  KeyU: (play) => play.tend('upgrade'),
  KeyF: (play) => play.tend('repair'),
  Delete: (play) => play.tend('sell'),
  Backspace: (play) => play.tend('sell'),
  KeyB: (play) => play.openShop(),
  KeyN: (play) => play.toggleCall(),
  KeyG: (play) => play.command('ping', { tile: play.hover ?? tileAt(play.me.x, play.me.y) }),
  KeyM: toggleSound,
  KeyT: (play) => {
    play.panel.value = 'players';
  },
  Enter: (play) => {
    play.panel.value = 'chat';
  },
};

/** Tells whether the key was ours. */
function press({ code, shiftKey }: KeyboardEvent, controls: Controls): boolean {
  const { play } = controls;
  const step = ghostSteps[code];
  // The ghost may not have been placed yet, if no frame was drawn since the last key.
  controls.aim();
  if (code === 'Escape' && (play.tool.peek() || play.selected.peek())) play.takeTool(undefined);
  else if (code === 'Space') play.buildAtGhost(shiftKey);
  else if (step) controls.moveGhost(step);
  else if (code in shortcuts) shortcuts[code]?.(play);
  else return false;
  return true;
}

export function directionOf(down: Set<string>): Point {
  const held = (codes: string[]) => Number(codes.some((code) => down.has(code)));
  return { x: held(walkKeys.east) - held(walkKeys.west), y: held(walkKeys.south) - held(walkKeys.north) };
}

export function listenToKeyboard(controls: Controls, signal: AbortSignal): void {
  const { play } = controls;
  const down = new Set<string>();
  const hold = (code: string, held: boolean) => {
    if (held === down.has(code)) return;
    if (held) down.add(code);
    else down.delete(code);
    controls.direction = directionOf(down);
    if (code === 'Space') controls.swinging = held ? 'button' : undefined;
    controls.apply();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const { code, target } = event;
    const pressesButton = target instanceof HTMLButtonElement && (code === 'Space' || code === 'Enter');
    // A key that is held on a button would otherwise buy again and again.
    if (pressesButton && event.repeat) event.preventDefault();
    if (event.ctrlKey || event.metaKey || event.altKey || pressesButton || target instanceof HTMLInputElement)
      return;
    if (code in panelKeys && play.panel.peek() === panelKeys[code] && !event.repeat)
      play.panel.value = undefined;
    else if (play.shell.covered.peek()) return;
    else if (heldKeys.has(code) && !(code === 'Space' && (play.tool.peek() || event.repeat))) {
      // Or the space bar would go on pressing the button that a menu gave focus back to.
      if (target instanceof HTMLButtonElement) target.blur();
      hold(code, true);
    } else if (event.repeat || !press(event, controls)) return;
    play.usesTouch.value = false;
    event.preventDefault();
  };
  const letGo = () => {
    down.clear();
    controls.releaseAll();
  };
  // Capturing, to have Escape before the app's menu does.
  addEventListener('keydown', onKeyDown, { signal, capture: true });
  addEventListener('keyup', ({ code }) => hold(code, false), { signal });
  addEventListener('blur', letGo, { signal });
}
