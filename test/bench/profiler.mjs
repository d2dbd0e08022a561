// Loaded into a server. One SIGUSR2 starts a CPU profile, and the next writes it to PROFILE_FILE.
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';

const session = new Session();
session.connect();

process.once('SIGUSR2', async () => {
  process.once('SIGUSR2', async () => {
    const { profile } = await session.post('Profiler.stop');
    writeFileSync(process.env.PROFILE_FILE, JSON.stringify(profile));
    console.log('profiled');
  });
  await session.post('Profiler.enable');
  await session.post('Profiler.start');
  console.log('profiling');
});
