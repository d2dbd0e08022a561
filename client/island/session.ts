import type { IslandCommands } from '../../shared/island/commands.ts';
import type { IslandEvent } from '../../shared/island/events.ts';
import type { IslandView } from '../../shared/island/view.ts';
import type { Session, Spectating } from '../net/index.ts';

export type IslandSession = Session<IslandView, IslandCommands, IslandEvent>;
export type WatchSession = Spectating<IslandSession>;
