// The database clients are optional peers, so that whoever uses a folder installs none.
import { TidekeepError } from '../../../shared/protocol/errors.ts';
import { peerProblem } from '../peer-problem.ts';

/** The oldest that work. package.json allows any, since a program that uses a folder may have another for itself. */
export const drivers = { ioredis: '6.2.0', pg: '8.23.1' };

/** Runs `load`, which imports that driver. If it is missing or too old, the error says what to install. */
export async function withDriver<Module>(
  name: keyof typeof drivers,
  load: () => Promise<Module>,
): Promise<Module> {
  const problem = peerProblem(name, drivers[name]);
  if (problem) throw new TidekeepError('store_unavailable', problem);
  return load().catch((error) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND' || !error.message.includes(`'${name}'`)) throw error;
    const remedy = `Run: npm install ${name}@^${drivers[name]}`;
    throw new TidekeepError(
      'store_unavailable',
      `This store needs ${name}, which is not installed. ${remedy}`,
    );
  });
}
