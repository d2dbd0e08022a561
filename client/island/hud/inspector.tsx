import { RotateCw, X } from 'lucide-static';
import type { ComponentChildren } from 'preact';
import {
  crystalMaxHealth,
  isWall,
  levelOf,
  type Price,
  type Purse,
  type StructureKind,
  type StructureLevel,
  structureTypes,
} from '../../../shared/island/content.ts';
import { isTheirs } from '../../../shared/island/party.ts';
import { crystalPrice, repairPrice, saleValue, upgradePrice } from '../../../shared/island/prices.ts';
import { structureAt } from '../../../shared/island/read-view.ts';
import type { StructureView } from '../../../shared/island/view.ts';
import { Icon } from '../../ui/icon.tsx';
import type { Subject } from '../render/portraits.ts';
import { Cost, type PlayProps, Portrait } from './parts.tsx';

interface CardProps extends PlayProps {
  subject: Subject;
  title: string;
  detail: string;
  children?: ComponentChildren;
}

function Card({ play, subject, title, detail, children }: CardProps) {
  return (
    <section class="island-card glass" aria-label={title}>
      <Portrait of={subject} />
      <div>
        <h3>{title}</h3>
        <p>{detail}</p>
      </div>
      <button type="button" class="island-tool" title="Close (Esc)" onClick={() => play.takeTool(undefined)}>
        <Icon svg={X} label="Close" />
      </button>
      {children && <div class="island-deeds">{children}</div>}
    </section>
  );
}

interface DeedProps {
  label: string;
  shortcut: string;
  /** Without one the deed cannot be done now. Its button stays, so that no other takes its place. */
  price: Price | undefined;
  /** Stands in for a missing price. */
  whyNot?: string;
  purse?: Purse;
  primary?: boolean;
  onClick(): void;
}

function Deed({ label, shortcut, price, whyNot, purse, primary, onClick }: DeedProps) {
  return (
    <button
      type="button"
      class={`button small ${primary ? 'primary' : ''}`}
      aria-keyshortcuts={shortcut}
      disabled={!price}
      onClick={onClick}
    >
      <span>
        <kbd>{shortcut}</kbd> {label}
      </span>
      <small>{price ? <Cost price={price} purse={purse} /> : whyNot}</small>
    </button>
  );
}

function Upgrade({ play, price }: PlayProps & { price: Price | undefined }) {
  const { me } = play.moment.value;
  return (
    <Deed
      label="Upgrade"
      shortcut="U"
      price={price}
      whyNot="Top level"
      purse={me}
      primary
      onClick={() => play.tend('upgrade')}
    />
  );
}

function Rotate({ play }: PlayProps) {
  return (
    <button type="button" class="button small rotate" data-repeats onClick={() => play.rotate()}>
      <kbd>R</kbd> <Icon svg={RotateCw} label="Rotate" />
    </button>
  );
}

const figures = { damage: 'Damage', targets: 'Targets', income: 'Each dawn' } as const;

/** Each figure of a level, with what the next level makes of it. */
function describe(now: StructureLevel, next?: StructureLevel): string[] {
  return (Object.keys(figures) as (keyof typeof figures)[])
    .filter((figure) => now[figure])
    .map((figure) => `${figures[figure]} ${now[figure]}${next ? ` → ${next[figure]}` : ''}`);
}

function StructureCard({ play, structure }: PlayProps & { structure: StructureView }) {
  const { view, me } = play.moment.value;
  const maySell = !play.stranger || isTheirs(play.session.character, structure);
  const builder = view.players.get(structure.builder ?? '');
  const { title, levels, role } = structureTypes[structure.kind];
  const level = levelOf(structure);
  const next = levels[structure.level];
  const facts = [
    `Health ${Math.ceil(structure.health)} / ${level.health}${next ? ` → ${next.health}` : ''}`,
    ...describe(level, next),
  ];
  if (role === 'trap') facts.push(structure.firedTick ? 'Sprung until dawn' : 'Set');
  if (builder && builder !== me) facts.push(`Built by ${builder.name}`);
  return (
    <Card
      play={play}
      subject={structure.kind}
      title={levels.length > 1 ? `${title}, level ${structure.level}` : title}
      detail={facts.join(' · ')}
    >
      <Upgrade play={play} price={upgradePrice(structure)} />
      <Deed
        label="Repair"
        shortcut="F"
        price={structure.health < level.health ? repairPrice(structure) : undefined}
        whyNot="Undamaged"
        purse={me}
        onClick={() => play.tend('repair')}
      />
      <Deed
        label="Sell"
        shortcut="Del"
        price={maySell ? saleValue(structure) : undefined}
        whyNot="Not yours"
        onClick={() => play.tend('sell')}
      />
      {role === 'wall' && maySell && <Rotate play={play} />}
    </Card>
  );
}

function CrystalCard({ play }: PlayProps) {
  const { view } = play.moment.value;
  const { level } = view.crystal;
  const price = crystalPrice(level);
  const detail = price
    ? `The next level grows the island and has ${crystalMaxHealth(level + 1)} health`
    : 'It is as strong as it can be';
  return (
    <Card play={play} subject="crystal" title={`Crystal, level ${level}`} detail={detail}>
      <Upgrade play={play} price={price} />
    </Card>
  );
}

function ToolCard({ play, kind }: PlayProps & { kind: StructureKind }) {
  const { title, blurb } = structureTypes[kind];
  const touch = play.usesTouch.value;
  const how = isWall(kind) ? 'Drag to lay a line' : `${touch ? 'Tap' : 'Click'} to build`;
  return (
    <Card
      play={play}
      subject={kind}
      title={`${title}: ${blurb.toLowerCase()}`}
      detail={touch ? how : `${how}, or move it with I J K L and press Space. Right-click or Esc to stop`}
    />
  );
}

/** What is in hand or selected, and what can be done with it. */
export function Inspector({ play }: PlayProps) {
  const { view } = play.moment.value;
  const [tool, tile] = [play.tool.value, play.selected.value];
  if (tool) return play.hints.current.value?.slot ? null : <ToolCard play={play} kind={tool} />;
  if (tile === undefined) return null;
  const structure = structureAt(view, tile);
  return structure ? <StructureCard play={play} structure={structure} /> : <CrystalCard play={play} />;
}
