import { render } from 'preact';
import { isUnlocked } from './server.ts';
import { Shell } from './shell.tsx';
import { Unlock } from './unlock.tsx';

const Console = () => (isUnlocked.value ? <Shell /> : <Unlock />);

render(<Console />, document.getElementById('app') as HTMLElement);
