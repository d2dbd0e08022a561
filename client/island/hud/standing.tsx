import {
  crystalMaxHealth,
  crystalRules,
  enemyTypes,
  playerRules,
  resourceKinds,
} from '../../../shared/island/content.ts';
import { finalGoalOf } from '../goal.ts';
import { directionsOf } from '../news.ts';
import { Meter, type PlayProps, Portrait, type ViewerProps } from './parts.tsx';

export function Resources({ play }: PlayProps) {
  const { me } = play.moment.value;
  return (
    <ul class="island-resources glass" aria-label="Resources">
      {resourceKinds.map((resource) => (
        <li key={resource} title={resource}>
          <Portrait of={resource} />
          {/* A new element for each amount, so that it bounces. */}
          <b key={me[resource]}>{me[resource]}</b>
          <span class="unseen"> {resource}</span>
        </li>
      ))}
    </ul>
  );
}

export function Vitals({ play }: PlayProps) {
  const { health } = play.moment.value.me;
  const kind = health < playerRules.health / 3 ? 'weak' : 'own';
  return (
    <div class="island-vitals">
      <Meter label="You" value={health} max={playerRules.health} kind={kind} />
    </div>
  );
}

function Warnings({ viewer }: ViewerProps) {
  const { view } = viewer.moment.value;
  const { crystal, wave, enemies } = view;
  const boss = [...enemies.values()].find(({ kind }) => kind === 'boss');
  const count = enemies.size + wave.left;
  // The minimap shows each side, and naming more than two would take several lines.
  const sides =
    wave.bearings.length > 2 ? `${wave.bearings.length} sides` : `the ${directionsOf(wave.bearings)}`;
  const goal = finalGoalOf(view);
  return (
    <div class="island-warnings">
      {boss && (
        <div class="island-gauge glass">
          <Portrait of="boss" />
          <Meter label={enemyTypes.boss.title} value={boss.health} max={boss.maxHealth} kind="boss" />
        </div>
      )}
      {goal && <p class="island-wave goal glass">{goal}</p>}
      {count > 0 && (
        <p class="island-wave glass">
          <Portrait of="crab" />
          {count} {count === 1 ? 'enemy' : 'enemies'}
          {wave.left > 0 ? ` from ${sides}` : ' left'}
        </p>
      )}
      {crystal.health > 0 && crystal.health < crystalRules.sinksUnder && (
        <p class="island-wave glass">Under {crystalRules.sinksUnder} at dawn, the island sinks</p>
      )}
    </div>
  );
}

/** The crystal's health, and what is coming for it. */
export function Threat({ viewer, onCrystal }: ViewerProps & { onCrystal(): void }) {
  const { crystal } = viewer.moment.value.view;
  const weak = crystal.health < crystalRules.sinksUnder;
  return (
    <div class="island-threat">
      <div class="island-gauge glass">
        <button type="button" aria-label="Select the crystal" onClick={onCrystal}>
          <Portrait of="crystal" />
        </button>
        <Meter
          label="Crystal"
          value={crystal.health}
          max={crystalMaxHealth(crystal.level)}
          kind={weak ? 'weak' : 'crystal'}
        />
      </div>
      <Warnings viewer={viewer} />
    </div>
  );
}
