// Loaded into a server. One SIGWINCH starts a CPU profile, and the next writes it to PROFILE_FILE.
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';

const session = new Session();
session.connect();

process.once('SIGWINCH', async () => {
  process.once('SIGWINCH', async () => {
    const { profile } = await session.post('Profiler.stop');
    writeFileSync(process.env.PROFILE_FILE, JSON.stringify(profile));
    console.log('profiled');
  });
  await session.post('Profiler.enable');
  await session.post('Profiler.start');
  console.log('profiling');
});
