import type { ComponentChildren } from 'preact';
import {
  bareHands,
  type ItemKind,
  itemKinds,
  itemTypes,
  structureKinds,
  structureTypes,
  weaponTypes,
} from '../../../shared/island/content.ts';
import { effectTicksLeft } from '../../../shared/island/items.ts';
import { shortfall } from '../../../shared/island/prices.ts';
import { TICKS_PER_SECOND } from '../../../shared/protocol/time.ts';
import { itemKeys, structureKey } from '../input/keys.ts';
import type { Subject } from '../render/portraits.ts';
import { Cost, type PlayProps, Portrait } from './parts.tsx';

interface SlotProps {
  subject: Subject;
  title: string;
  blurb: string;
  shortcut: string;
  held?: boolean;
  dimmed?: boolean;
  suggested?: boolean;
  /** Each click of a double click counts. */
  repeats?: boolean;
  onClick(): void;
  children: ComponentChildren;
}

function Slot({
  subject,
  title,
  blurb,
  shortcut,
  held,
  dimmed,
  suggested,
  repeats,
  onClick,
  children,
}: SlotProps) {
  return (
    <button
      type="button"
      class={`island-slot ${dimmed ? 'dimmed' : ''} ${suggested && !held ? 'suggested' : ''}`}
      aria-label={title}
      aria-pressed={held}
      aria-keyshortcuts={shortcut}
      data-repeats={repeats}
      onClick={onClick}
    >
      <span class="island-key">{shortcut}</span>
      <Portrait of={subject} />
      {children}
      <span class="island-slot-tip">
        <b>{title}</b>
        {blurb}
      </span>
    </button>
  );
}

/** It is there also when the player has none, so that using the last one moves no other slot. */
function ItemSlot({ play, item }: PlayProps & { item: ItemKind }) {
  const { view, me } = play.moment.value;
  const { title, blurb } = itemTypes[item];
  const count = me.owned.get(item) ?? 0;
  const seconds = Math.ceil(effectTicksLeft(me, item, view.tick) / TICKS_PER_SECOND);
  return (
    <Slot
      subject={item}
      title={title}
      blurb={blurb}
      shortcut={itemKeys[item]}
      dimmed={count === 0}
      onClick={() => play.command('use', { item })}
    >
      <small>×{count}</small>
      {seconds > 0 && (
        <span class="island-slot-timer" role="timer">
          {seconds} s
        </span>
      )}
    </Slot>
  );
}

function Belt({ play }: PlayProps) {
  const { me, clock } = play.moment.value;
  const { title } = me.weapon ? weaponTypes[me.weapon] : bareHands;
  return (
    <div class="island-slots island-belt glass">
      <Slot
        subject={me.weapon || 'hands'}
        title={title}
        blurb="Gather and fight. Press again for your next weapon"
        shortcut="Q"
        repeats
        held={!play.tool.value}
        onClick={() => play.takeWeapon()}
      >
        <small>{title}</small>
      </Slot>
      {itemKinds.map((item) => (
        <ItemSlot key={item} play={play} item={item} />
      ))}
      <Slot
        subject="shop"
        title="Shop"
        blurb="Weapons, armour and items. Closed at night"
        shortcut="B"
        dimmed={clock.phase === 'night'}
        suggested={play.hints.current.value?.slot === 'shop'}
        onClick={() => play.openShop()}
      >
        <small>{clock.phase === 'night' ? 'Closed' : 'Shop'}</small>
      </Slot>
    </div>
  );
}

export function Hotbar({ play }: PlayProps) {
  const { me } = play.moment.value;
  return (
    <div class="island-hotbar" role="toolbar" aria-label="Hotbar">
      <div class="island-slots glass">
        {structureKinds.map((kind) => {
          const { title, blurb, price } = structureTypes[kind];
          return (
            <Slot
              key={kind}
              subject={kind}
              title={title}
              blurb={blurb}
              shortcut={structureKey(kind)}
              held={play.tool.value === kind}
              dimmed={Boolean(shortfall(me, price))}
              suggested={play.hints.current.value?.slot === kind}
              onClick={() => play.takeTool(kind)}
            >
              <Cost price={price} purse={me} />
            </Slot>
          );
        })}
      </div>
      <Belt play={play} />
    </div>
  );
}
