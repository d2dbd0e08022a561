export type Info = Record<string, string | undefined>;

/** Finds the lines of `INFO` that have such a name. */
export const infoLines = (name: RegExp): RegExp => new RegExp(`^(${name.source}):(.*)$`, 'gm');

const ALL_LINES = infoLines(/[^:\r\n]+/);

/** Takes the reply to `INFO`. */
export function parseInfo(text: string, lines = ALL_LINES): Info {
  const info: Info = {};
  for (let line = lines.exec(text); line; line = lines.exec(text)) info[line[1] as string] = line[2];
  return info;
}

/** Takes a reply in which names and values alternate. */
export function parsePairs(reply: unknown): Info {
  const [list, pairs]: [string[], Info] = [Array.isArray(reply) ? reply : [], {}];
  for (let i = 0; i < list.length; i += 2) pairs[String(list[i])] = list[i + 1];
  return pairs;
}

/** The replicas that have finished their first copy, by address, with the offset that each has confirmed. */
export function onlineReplicas(info: Info): Map<string, number> {
  const replicas = new Map<string, number>();
  for (let i = 0; i < Number(info.connected_slaves); i++) {
    const [, ip, port, offset] =
      /ip=(.*),port=(\d+),state=online,offset=(\d+)/.exec(info[`slave${i}`] ?? '') ?? [];
    if (offset) replicas.set(`${ip}:${port}`, Number(offset));
  }
  return replicas;
}
