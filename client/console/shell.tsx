import { Activity, Archive, Globe, Lock, Megaphone, ScrollText, Users } from 'lucide-static';
import { ANNOUNCEMENT_LENGTH } from '../../shared/protocol/console.ts';
import { Icon } from '../ui/icon.tsx';
import { ActionLog } from './action-log.tsx';
import { Overview } from './overview/overview.tsx';
import { ask, Dialogs, reached } from './parts/actions.tsx';
import { Brand } from './parts/brand.tsx';
import { clockOf } from './parts/format.ts';
import { Problem } from './parts/parts.tsx';
import { Player } from './players/player.tsx';
import { Players } from './players/players.tsx';
import { linkTo, param, route } from './route.ts';
import { api, lastAnswer, lock, polls } from './server.ts';
import { LiveWorlds } from './worlds/live-worlds.tsx';
import { StoredWorlds } from './worlds/stored-worlds.tsx';
import { World } from './worlds/world.tsx';

const sections = [
  { page: '', label: 'Overview', icon: Activity, View: Overview },
  { page: 'live', label: 'Live', icon: Globe, View: LiveWorlds },
  { page: 'stored', label: 'Stored', icon: Archive, View: StoredWorlds },
  { page: 'players', label: 'Players', icon: Users, View: Players },
  { page: 'log', label: 'Log', icon: ScrollText, View: ActionLog },
];

const announce = () =>
  ask({
    title: 'Announce to everyone',
    text: 'It is shown to all who are in a world now, in every process.',
    field: { label: 'Message', maxLength: ANNOUNCEMENT_LENGTH, isRequired: true },
    verb: 'Announce',
    run: async (message) => reached('Announced', await api.announce(message ?? ''), 'told'),
  });

function View() {
  const { page } = route.value;
  const id = param('id');
  if (page === 'world') return <World key={id} id={id} />;
  if (page === 'player') return <Player key={id} id={id} />;
  const Section = sections.find((section) => section.page === page)?.View ?? Overview;
  return <Section />;
}

export function Shell() {
  const error = polls.value.at(-1)?.error;
  return (
    <div class="shell">
      <header>
        <Brand />
        <nav>
          {sections.map(({ page, label, icon }) => (
            <a key={page} href={linkTo(page)} aria-current={page === route.value.page ? 'page' : undefined}>
              <Icon svg={icon} />
              {label}
            </a>
          ))}
        </nav>
        <button type="button" onClick={announce}>
          <Icon svg={Megaphone} />
          <span>Announce</span>
        </button>
        <button type="button" onClick={() => lock()}>
          <Icon svg={Lock} />
          <span>Lock</span>
        </button>
      </header>
      <main class={error ? 'stale' : undefined}>
        <Problem
          text={
            error && `${error}. What is below is as of ${clockOf(lastAnswer.value?.at ?? 0)}. Still trying.`
          }
        />
        <div class="view">
          <View />
        </div>
      </main>
      <Dialogs />
    </div>
  );
}
