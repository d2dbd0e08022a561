export type Info = Record<string, string | undefined>;

/** Takes the reply to `INFO`. */
export function parseInfo(text: string): Info {
  const info: Info = {};
  for (const [, name = '', value] of text.matchAll(/^([^:\r\n]+):(.*)$/gm)) info[name] = value;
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
