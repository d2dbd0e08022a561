import { obstacleTypes, structureTypes } from '../../../../shared/island/content.ts';
import { facingVector } from '../../../../shared/island/facing.ts';
import { obstacleAt, structureAt } from '../../../../shared/island/read-view.ts';
import { refusals } from '../../../../shared/island/refusals.ts';
import { CENTRE, CRYSTAL_TILE, coastRadius, type Point } from '../../../../shared/island/terrain.ts';
import type { IslandView } from '../../../../shared/island/view.ts';
import { nearestOn } from '../../input/targets.ts';
import type { Play } from '../../play.ts';
import { colourOfPlayer } from '../../player-colour.ts';
import type { Viewer } from '../../viewer.ts';
import type { Brush } from '../brush.ts';
import type { Labels } from '../labels.ts';
import { obstacleLooks, structureLook } from '../looks.ts';
import { placeOf } from './layer.ts';
import { drawWallArms, headingOf } from './structures.ts';

const ALLOWED = 0xe4ffec;
const REFUSED = 0xff5a4a;
const SUGGEST_REACH = 12;

const treesAndRocks = ({ obstacles }: IslandView) =>
  [...obstacles.values()].filter(({ kind }) => kind === 'tree' || kind === 'rock');

/** Where the announced wave comes ashore, for as long as more of it is to come. */
export function landings({ wave, size }: IslandView): Point[] {
  if (wave.left === 0) return [];
  return [...wave.bearings].map((bearing) => {
    const { x, y } = facingVector(bearing);
    const reach = coastRadius(size, x, y) + 1.5;
    return { x: CENTRE + x * reach, y: CENTRE + y * reach };
  });
}

function drawBeacon(brush: Brush, { x, y }: Point, radius: number, colour: number): void {
  const swell = (brush.idleSeconds * 0.8) % 1;
  brush.rings.add(x, y, radius * (0.3 + swell * 0.7), colour, { alpha: 1 - swell, line: 0.12, fill: 0.3 });
}

/** What is laid over the world for everyone: pings, and where the wave lands. */
export function drawWarnings(brush: Brush, labels: Labels, { view, news }: Viewer): void {
  landings(view).forEach((landing, index) => {
    drawBeacon(brush, landing, 2.6, REFUSED);
    brush.lamps.light(landing.x, landing.y, 5, 0xff2040, 0.35);
    labels.show(`wave ${index}`, { ...landing, text: 'Enemies', kind: 'wave', edge: 'also' });
  });
  for (const ping of news.pings.peek()) {
    const player = view.players.get(ping.character);
    if (!player) continue;
    drawBeacon(brush, placeOf(ping.tile), 1.8, 0xffffff);
    labels.show(ping, {
      ...placeOf(ping.tile),
      height: 0.6,
      text: `${player.name}: here!`,
      kind: 'ping',
      colour: colourOfPlayer(player),
      edge: 'also',
    });
  }
}

/** What is laid over the world to guide a player: the ghost, the selection, and what a hint points at. */
export function drawGuides(brush: Brush, labels: Labels, play: Play): void {
  drawGhost(brush, labels, play);
  drawFocus(brush, labels, play);
  const suggested =
    play.hints.current.peek()?.id === 'gather' &&
    nearestOn(treesAndRocks(play.view), play.motion.own, SUGGEST_REACH);
  if (suggested) drawBeacon(brush, suggested, 1.4, 0xffe066);
}

function drawGhost(brush: Brush, labels: Labels, play: Play): void {
  const kind = play.tool.peek();
  const tile = play.hover;
  if (!kind || tile === undefined) return;
  const { x, y } = placeOf(tile);
  const refusal = play.refusalToBuild(kind, tile);
  const colour = refusal ? REFUSED : ALLOWED;
  brush.rings.add(x, y, 0.52, colour, { square: true, fill: 0.6 });
  // Right after building, the pointer is still on what was built.
  if (structureAt(play.view, tile)?.kind === kind) return;
  const look = structureLook(kind, 1);
  const pose = {
    x,
    y,
    heading: headingOf(look, play.rotation),
    flash: refusal ? 0 : 0.08,
  };
  brush.model(look.body, pose, true);
  if (look.head) brush.model(look.head, { ...pose, height: look.headHeight }, true);
  if (look.arm) drawWallArms(brush, play.view, { kind, tile, level: 1, rotation: play.rotation }, pose, true);
  const { range = 0 } = structureTypes[kind];
  if (range > 1) brush.rings.add(x, y, range, colour, { alpha: 0.8, fill: 0.22 });
  if (refusal)
    labels.show('refusal', { x, y, height: look.height + 0.7, text: refusals[refusal], kind: 'refusal' });
}

function drawFocus(brush: Brush, labels: Labels, play: Play): void {
  const { view } = play;
  const selected = play.selected.peek();
  if (selected !== undefined) {
    const { x, y } = placeOf(selected);
    const structure = structureAt(view, selected);
    const range = (structure && structureTypes[structure.kind].range) ?? 0;
    brush.rings.add(x, y, structure ? 0.66 : 1.1, 0xffe066, { square: Boolean(structure), line: 0.1 });
    if (range > 1) brush.rings.add(x, y, range, 0xffe066, { alpha: 0.8, fill: 0.2 });
  }
  const tile = play.hover;
  if (tile === undefined || tile === selected || play.tool.peek()) return;
  const { x, y } = placeOf(tile);
  const obstacle = obstacleAt(view, tile);
  if (obstacle || tile === CRYSTAL_TILE || structureAt(view, tile))
    brush.rings.add(x, y, 0.75, 0xffffff, { alpha: 0.75 });
  if (!obstacle || play.acting) return;
  const { title, resource, hurts, footing } = obstacleTypes[obstacle.kind];
  const trait = hurts
    ? ', hurts'
    : { slow: ', slows', haste: ', speeds you up', solid: '', open: '' }[footing];
  labels.show('hover', {
    x,
    y,
    height: obstacleLooks[obstacle.kind].height + 0.6,
    text: `${title}: ${resource}${trait}`,
    kind: 'tip',
  });
}
