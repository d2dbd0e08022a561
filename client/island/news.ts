import { type Signal, signal } from '@preact/signals';
import { enemyTypes, type Purse, resourceKinds } from '../../shared/island/content.ts';
import type { IslandEvent, Unseating } from '../../shared/island/events.ts';
import { compassName } from '../../shared/island/facing.ts';
import type { IslandView, PlayerView } from '../../shared/island/view.ts';
import { playSound, playTune } from '../ui/sound.ts';
import { finalGoalOf, goalOf } from './goal.ts';
import type { Moment } from './moment.ts';
import type { Mutes } from './mutes.ts';
import { sounds, tunes } from './sounds.ts';

export interface Headline {
  title: string;
  detail?: string;
  tone: 'good' | 'bad';
}

export interface Line {
  text: string;
  speaker?: { character: string; player: PlayerView };
}

type Passing<Item> = Signal<readonly (Item & { id: number })[]>;

const SHOWN_MS = { headline: 4500, line: 14_000, ping: 5000, refusal: 1800 };
const MOST_LINES = 6;
const UNSEATINGS: Record<Unseating, string> = {
  voted: 'was voted out',
  idle: 'was idle for too long, and has lost their seat',
  absent: 'has left for good',
};
const list = new Intl.ListFormat('en');

export const directionsOf = (bearings: Iterable<number>): string =>
  list.format(new Set([...bearings].map(compassName)));

const amountsOf = (purse: Purse): string =>
  list.format(
    resourceKinds
      .filter((resource) => purse[resource] > 0)
      .map((resource) => `${purse[resource]} ${resource}`),
  );

/** What has just happened, for as long as it is worth showing. */
export class News {
  readonly headlines: Passing<Headline> = signal([]);
  readonly lines: Passing<Line> = signal([]);
  readonly pings: Passing<{ character: string; tile: number }> = signal([]);
  readonly refusals: Passing<{ text: string }> = signal([]);
  #nextId = 0;

  constructor(readonly mutes: Mutes) {}

  clear(): void {
    for (const items of [this.headlines, this.lines, this.pings]) items.value = [];
  }

  announce(headline: Headline): void {
    this.#post(this.headlines, headline, SHOWN_MS.headline, 1);
  }

  /** Tells a player who has not yet done anything here what it is all for. */
  welcome(moment: Moment, isStranger: boolean): void {
    const { view, me } = moment;
    if (me.built + me.gathered > 0) return;
    this.announce({ title: 'Protect the crystal', detail: goalOf(view), tone: 'good' });
    // After the headline, which lies over the chat on a narrow screen.
    if (isStranger) setTimeout(() => this.#briefStranger(moment), SHOWN_MS.headline);
  }

  #briefStranger({ view, me, clock }: Moment): void {
    if (clock.day > 1)
      this.say({ text: `It is day ${clock.day} already, so you have been given gear to catch up` });
    if (![...view.players.values()].some((player) => player.present && player !== me))
      this.say({ text: 'You are the first here. Others who press Quick play will land on this island' });
  }

  say(line: Line): void {
    this.#post(this.lines, line, SHOWN_MS.line, MOST_LINES);
  }

  refuse(text: string): void {
    this.#post(this.refusals, { text }, SHOWN_MS.refusal, 1);
    playSound(sounds.refuse);
  }

  hear(event: IslandEvent, view: IslandView): void {
    // A seat can be freed in the same patch as its player's last deed.
    const nameOf = (character: string) => view.players.get(character)?.name ?? 'Someone';
    switch (event.type) {
      case 'phase':
        this.#greet(event, view);
        break;
      case 'wave':
        this.announce({
          title: event.boss ? `The ${enemyTypes.boss.title.toLowerCase()} stirs` : 'The tide is turning',
          detail: `${event.size} enemies will come from the ${directionsOf(event.bearings)}`,
          tone: 'bad',
        });
        break;
      case 'boss':
        this.announce({
          title: `The ${enemyTypes.boss.title.toLowerCase()} is here`,
          detail: 'Enemies near him grow stronger',
          tone: 'bad',
        });
        playSound(sounds.rumble);
        break;
      case 'cleared':
        this.announce({ title: 'Wave cleared', tone: 'good' });
        playTune(tunes.cleared);
        break;
      case 'island':
        this.announce(
          event.change === 'grew'
            ? {
                title: 'The island grows',
                detail: 'There is new land to gather from and build on',
                tone: 'good',
              }
            : { title: 'The island sinks', detail: 'The crystal was too weak at dawn', tone: 'bad' },
        );
        playSound(sounds.rumble);
        break;
      case 'income':
        this.say({ text: `The workshops made ${amountsOf(event)}` });
        break;
      case 'died':
        this.say({
          text: `${nameOf(event.character)} fell and dropped ${event.goldLost} gold`,
        });
        break;
      case 'outcome':
        playTune(tunes[event.outcome]);
        break;
      case 'arrived':
        this.say({ text: `${nameOf(event.character)} has come ashore` });
        break;
      case 'vote':
        if (this.mutes.has(event.character)) break;
        this.say({
          text: `${nameOf(event.character)} votes to put ${nameOf(event.target)} out: ${event.count} of ${event.needed} votes`,
        });
        break;
      case 'unseated':
        this.say({ text: `${event.name} ${UNSEATINGS[event.why]}` });
        break;
      case 'ping':
        if (this.mutes.has(event.character)) break;
        this.#post(this.pings, event, SHOWN_MS.ping, MOST_LINES);
        playSound(sounds.ping);
        break;
      case 'chat':
        this.#hearChat(event, view);
        break;
      default:
        event satisfies never;
    }
  }

  #hearChat({ character, text }: IslandEvent & { type: 'chat' }, view: IslandView): void {
    const player = view.players.get(character);
    if (!player || this.mutes.silences(character)) return;
    this.say({ text, speaker: { character, player } });
    playSound(sounds.select);
  }

  #greet({ phase, day }: IslandEvent & { type: 'phase' }, view: IslandView): void {
    if (phase === 'day') return;
    playTune(tunes[phase]);
    if (phase === 'dawn')
      this.announce({
        title: `Day ${day}`,
        detail: finalGoalOf(view) ?? 'The crystal stands. Repair, gather and build',
        tone: 'good',
      });
    if (phase === 'night')
      this.announce({
        title: day === view.days ? 'The last night' : `Night ${day}`,
        detail: finalGoalOf(view) ?? 'Protect the crystal',
        tone: 'bad',
      });
  }

  #post<Item>(items: Passing<Item>, item: Item, shownMs: number, most: number): void {
    const posted = { ...item, id: this.#nextId++ };
    items.value = [...items.peek(), posted].slice(-most);
    setTimeout(() => {
      items.value = items.peek().filter((other) => other !== posted);
    }, shownMs);
  }
}
