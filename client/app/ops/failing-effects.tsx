import type { OpsInfo } from '../../../shared/protocol/ops.ts';

/** Nothing, while every effect succeeds. */
export function FailingEffects({ processes }: OpsInfo) {
  const count = processes.reduce((sum, { failingEffects }) => sum + (failingEffects?.count ?? 0), 0);
  if (count === 0) return null;
  const oldest = new Map(
    processes
      .flatMap(({ failingEffects }) => failingEffects?.oldest ?? [])
      .map((effect) => [effect.key, effect]),
  );
  return (
    <section class="panel ops-processes">
      <p class="ops-problem" role="alert">
        {count === 1 ? 'An effect keeps failing' : `${count.toLocaleString()} effects keep failing`}. Each is
        tried until it succeeds.
      </p>
      <table>
        <thead>
          <tr>
            {['Effect', 'Last error', 'World', 'Asked for', 'Failures'].map((head) => (
              <th key={head}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...oldest.values()].map(({ key, name, error, worldId, askedAt, failures }) => (
            <tr key={key}>
              <td>{name}</td>
              <td>{error}</td>
              <td>{worldId}</td>
              <td>{new Date(askedAt).toLocaleString()}</td>
              <td>{failures}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
