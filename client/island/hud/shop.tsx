import {
  armourKinds,
  armourTypes,
  isItem,
  isWeapon,
  itemKinds,
  itemTypes,
  playerRules,
  type WareKind,
  wareTypes,
  weaponKinds,
  weaponTypes,
} from '../../../shared/island/content.ts';
import { refusals } from '../../../shared/island/refusals.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { playSound } from '../../ui/sound.ts';
import { sounds } from '../sounds.ts';
import { Cost, formatDuration, type PlayProps, Portrait } from './parts.tsx';

const shelves = { Weapons: weaponKinds, Armour: armourKinds, Items: itemKinds };

function blurbOf(ware: WareKind): string {
  if (isItem(ware)) return itemTypes[ware].blurb;
  if (!isWeapon(ware)) return `Defence +${armourTypes[ware].defence}`;
  const { attack, targets, flightTicks } = weaponTypes[ware];
  return `Attack ${attack * playerRules.attack}${flightTicks ? ', from afar' : targets > 1 ? `, hits ${targets}` : ''}`;
}

function Ware({ play, ware }: PlayProps & { ware: WareKind }) {
  const { me, clock } = play.moment.value;
  const { title, gold } = wareTypes[ware];
  const count = me.owned.get(ware) ?? 0;
  const buy = async () => {
    if (await play.command('buy', { ware })) playSound(sounds.upgrade);
  };
  return (
    <li class={count > 0 ? 'owned' : ''}>
      <Portrait of={ware} />
      <b>
        {title}
        {isItem(ware) && count > 0 && ` ×${count}`}
      </b>
      <span class="muted">{blurbOf(ware)}</span>
      {count === 0 || isItem(ware) ? (
        <button
          type="button"
          class="button small primary"
          aria-label={`Buy ${title.toLowerCase()} for ${gold} gold`}
          disabled={clock.phase === 'night' || me.gold < gold}
          onClick={buy}
        >
          <Cost price={{ gold }} purse={me} />
        </button>
      ) : isWeapon(ware) && me.weapon !== ware ? (
        <button type="button" class="button small" onClick={() => play.command('equip', { weapon: ware })}>
          Take
        </button>
      ) : (
        <em>{isWeapon(ware) ? 'In hand' : 'Worn'}</em>
      )}
    </li>
  );
}

/** The dialog covers the HUD's own line for refusals, so they are given here. */
function Notice({ play }: PlayProps) {
  const { clock } = play.moment.value;
  const closed = clock.phase === 'night' ? refusals.shop_closed : undefined;
  const reason = play.news.refusals.value[0]?.text ?? (play.paused.value ? refusals.paused : closed);
  return (
    <span class={reason ? 'refused' : 'muted'} role={reason ? 'alert' : undefined}>
      {reason ?? `Closes in ${formatDuration(clock.untilNightMs)}`}
    </span>
  );
}

export function Shop({ play }: PlayProps) {
  const { me } = play.moment.value;
  const close = () => {
    play.panel.value = undefined;
  };
  return (
    <Dialog title="Shop" wide class="island-shop" onClose={close}>
      {/* The focus starts here, or a space bar that was held for gathering would buy the first ware. */}
      <p class="island-shop-purse" tabIndex={-1} autofocus>
        <span>
          <Portrait of="gold" /> <b>{me.gold} gold</b> · Attack {me.attack} · Defence {me.defence}
        </span>
        <Notice play={play} />
      </p>
      {Object.entries(shelves).map(([shelf, wares]) => (
        <ul key={shelf} aria-label={shelf}>
          {wares.map((ware) => (
            <Ware key={ware} play={play} ware={ware} />
          ))}
        </ul>
      ))}
    </Dialog>
  );
}
