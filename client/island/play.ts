import { computed, effect, type Signal, signal } from '@preact/signals';
import type { z } from 'zod';
import type { IslandCommands } from '../../shared/island/commands.ts';
import { type StructureKind, structureTypes, weaponKinds } from '../../shared/island/content.ts';
import type { IslandEvent } from '../../shared/island/events.ts';
import { buildRefusal, structureAt } from '../../shared/island/read-view.ts';
import { type RefusalCode, refusals } from '../../shared/island/refusals.ts';
import { CENTRE, CRYSTAL_TILE, type Point } from '../../shared/island/terrain.ts';
import type { IslandView, PlayerView } from '../../shared/island/view.ts';
import { messageOf } from '../../shared/protocol/errors.ts';
import type { Refusal } from '../../shared/protocol/room.ts';
import type { Shell } from '../ui/game-client.ts';
import { playerColours, settings } from '../ui/settings.ts';
import { playSound } from '../ui/sound.ts';
import { Hints } from './hints.ts';
import { isWaitingForNight, type Moment, momentOf } from './moment.ts';
import { Motion } from './motion.ts';
import { Mutes } from './mutes.ts';
import { News } from './news.ts';
import type { IslandSession } from './session.ts';
import { sounds } from './sounds.ts';
import type { Viewer } from './viewer.ts';

/** One player's time on one island: what they have in hand, and what they can do. Input writes it; the world and the panels read it. */
export class Play implements Viewer {
  readonly moment: Signal<Moment>;
  readonly paused = signal(false);
  readonly news: News;
  readonly hints: Hints;
  motion: Motion;

  /** What a click builds. Without it, a click swings. */
  readonly tool = signal<StructureKind>();
  /** The tile of the structure or crystal whose panel is open. */
  readonly selected = signal<number>();
  readonly panel = signal<'shop' | 'chat' | 'players'>();
  /** A line of chat that has been typed, and not yet sent. */
  unsentLine = '';
  readonly usesTouch = signal(matchMedia('(pointer: coarse)').matches);
  /** The ground under the pointer, and the tile of whatever is drawn there. */
  pointer: Point | undefined;
  hover: number | undefined;
  facing: number;
  acting = false;
  rotation = 0;
  zoom = 1;

  constructor(
    readonly session: IslandSession,
    readonly shell: Shell,
  ) {
    this.news = new News(new Mutes(session));
    this.moment = signal(momentOf(session));
    this.hints = new Hints(this.moment);
    this.motion = new Motion(session);
    this.facing = this.me.facing;
  }

  get view(): IslandView {
    return this.moment.peek().view;
  }

  get me(): PlayerView {
    return this.moment.peek().me;
  }

  /** Set if the player came by quick play. */
  get stranger() {
    return this.view.strangers.get(this.session.character);
  }

  get focus(): Point {
    const watchesCrystal = this.me.health === 0 || this.view.outcome !== 'playing';
    return watchesCrystal ? { x: CENTRE, y: CENTRE } : this.motion.own;
  }

  /** Follows the session until the returned function is called. `onPatch` is told whether the room is new. */
  follow(onPatch: (fresh: boolean) => void): () => void {
    const { session } = this;
    let { gathered, kills } = this.me;
    const sync = (fresh: boolean) => {
      // The patch that frees the player's seat comes just before the link closes.
      if (!session.view.players.has(session.character)) return;
      this.moment.value = momentOf(session);
      this.paused.value = session.status.paused;
      if (fresh) this.motion = new Motion(session);
      else this.motion.sync();
      if (this.me.gathered > gathered) this.hints.learn('gather');
      if (this.me.kills > kills) this.hints.learn('fight');
      ({ gathered, kills } = this.me);
      if (!this.isSelectable(this.selected.peek())) this.selected.value = undefined;
      onPatch(fresh);
    };
    const colour = computed(() => settings.value.colour);
    const stops = [
      session.on('view', () => sync(false)),
      session.on('status', ({ paused }) => {
        this.paused.value = paused;
      }),
      session.on('rejoined', () => {
        sync(true);
        session.send('colour', { colour: colour.value });
      }),
      session.on('events', (events) => {
        for (const event of events) this.#hear(event);
      }),
      effect(() => void this.#wear(colour.value)),
    ];
    // Patches have come since this was made.
    sync(true);
    return () => {
      for (const stop of stops) stop();
    };
  }

  /** Resolves to whether it was done. If not, the player has been told why. */
  async command<Type extends keyof IslandCommands>(
    type: Type,
    input?: z.input<IslandCommands[Type]>,
  ): Promise<boolean> {
    try {
      if (this.session.link !== 'connected') throw new Error('Waiting for the server');
      await this.session.request(type, input);
      return true;
    } catch (error) {
      this.news.refuse(messageOf(error));
      return false;
    }
  }

  /** A line that does not get through is kept, and is in the field when it is next opened. */
  async chat(text: string): Promise<void> {
    this.unsentLine = '';
    if (await this.command('chat', { text })) return;
    this.unsentLine ||= text;
    this.news.say({ text: 'Your line was not sent. Open the chat to send it again' });
  }

  /** Calls the night, or takes back a call that waits for others. */
  toggleCall(): void {
    this.command(isWaitingForNight(this.moment.peek()) ? 'takeBackCall' : 'callNight');
  }

  /** Taking the tool that is in hand puts it away. */
  takeTool(kind: StructureKind | undefined): void {
    this.tool.value = kind === this.tool.peek() ? undefined : kind;
    this.selected.value = undefined;
    playSound(sounds.select);
  }

  /** Puts the tool away, or with none in hand takes the next weapon. */
  takeWeapon(): void {
    const { owned, weapon } = this.me;
    const weapons = weaponKinds.filter((kind) => owned.has(kind));
    const next = weapons[((weapon ? weapons.indexOf(weapon) : -1) + 1) % weapons.length];
    if (!this.tool.peek() && next && next !== weapon) this.command('equip', { weapon: next });
    this.takeTool(undefined);
  }

  refusalToBuild(kind: StructureKind, tile: number): RefusalCode | undefined {
    const { gold, wood, stone, health } = this.me;
    return buildRefusal(this.view, { ...this.motion.own, gold, wood, stone, health }, kind, tile);
  }

  /** Returns whether it was asked of the server. */
  build(kind: StructureKind, tile: number): boolean {
    const refusal = this.refusalToBuild(kind, tile);
    if (refusal) {
      this.news.refuse(refusals[refusal]);
      return false;
    }
    const { role } = structureTypes[kind];
    this.command('build', { kind, tile, rotation: this.rotation }).then((built) => {
      if (built && (role === 'wall' || role === 'tower')) this.hints.learn(role);
    });
    return true;
  }

  /** Builds what is in hand at its ghost. Walls and traps come in numbers, so they stay in hand. */
  buildAtGhost(keepTool: boolean): void {
    const kind = this.tool.peek();
    if (!kind || this.hover === undefined || !this.build(kind, this.hover)) return;
    const { role } = structureTypes[kind];
    if (role !== 'wall' && role !== 'trap' && !keepTool) this.tool.value = undefined;
  }

  isSelectable(tile: number | undefined): tile is number {
    return tile !== undefined && (tile === CRYSTAL_TILE || structureAt(this.view, tile) !== undefined);
  }

  select(tile: number): void {
    this.tool.value = undefined;
    this.selected.value = tile;
    this.hints.learn(tile === CRYSTAL_TILE ? 'grow' : 'upgrade');
    playSound(sounds.select);
  }

  /** Acts on what is selected. */
  tend(deed: 'upgrade' | 'repair' | 'sell' | 'rotate'): void {
    const tile = this.selected.peek();
    if (tile === undefined) return;
    const structure = structureAt(this.view, tile);
    const level = (structure ?? this.view.crystal).level + 1;
    if (deed !== 'upgrade') {
      if (structure) this.command(deed, { tile });
    } else if (structure) this.command('upgrade', { tile, level });
    else this.command('upgradeCrystal', { level });
  }

  rotate(): void {
    if (this.tool.peek()) this.rotation = (this.rotation + 1) % 4;
    else this.tend('rotate');
  }

  openShop(): void {
    this.panel.value = 'shop';
    this.hints.learn('shop');
  }

  #hear(event: IslandEvent): void {
    const { session, shell, news } = this;
    if (event.type === 'unseated' && event.character === session.character)
      shell.toast(event.why === 'voted' ? 'The others voted you out' : 'You were idle for too long');
    else news.hear(event, session.view);
  }

  async #wear(colour: number): Promise<void> {
    try {
      await this.session.request('colour', { colour });
    } catch (error) {
      // A lost link needs no word here, since the colour is sent again on rejoining.
      if ((error as Refusal).code !== 'colour_taken') return;
      const [wanted, worn] = [colour, this.me.colour].map((index) => playerColours[index]?.name);
      this.news.say({ text: `${wanted} is taken here, so you wear ${worn}` });
    }
  }
}
