import { ADMIN_TOKEN } from './serve.ts';

/** A server's metrics by name, asked for as Prometheus does. */
export async function metricsOf({ url }) {
  const response = await fetch(`${url}/metrics`, { headers: { Authorization: `Bearer ${ADMIN_TOKEN}` } });
  const samples = [...(await response.text()).matchAll(/^(\w\S*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}
