import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHROMIUM, launchChromium, programPath } from './chromium.ts';
import { launch, scratchFolder } from './processes.ts';

const NEEDS =
  'This test needs Linux, unshare and nsenter (util-linux), ip (iproute2), and the right to make a network namespace: as root, or where users may make user namespaces';

/** Other users get root's rights over the new networks in a user namespace. */
const isRoot = process.getuid?.() === 0;

/** A network namespace. It lasts as long as a process is in it, so the test leaves none behind. */
async function startMachine(address, unshare) {
  const [command, ...args] = [...unshare, '--net', 'sh', '-c', 'echo ready; exec sleep infinity'];
  const holder = launch(command, args);
  await holder.printed(/ready/);
  const asUser = isRoot ? [] : ['--user', '--preserve-credentials'];
  const enter = ['--target', String(holder.pid), '--net', ...asUser];
  const chromium = join(scratchFolder(), 'chromium');
  writeFileSync(chromium, `#!/bin/sh\nexec nsenter ${enter.join(' ')} '${programPath(CHROMIUM)}' "$@"\n`, {
    mode: 0o755,
  });
  return {
    address,
    pid: holder.pid,
    enter,
    ip: (words) => execFileSync('nsenter', [...enter, 'ip', ...words.split(' ')]),
    launch: (...words) => launch('nsenter', [...enter, ...words]),
    /** For `openPage`, with the one address that this browser is to reach. */
    chromiumFor: (reached) => () => launchChromium({ executablePath: chromium, address: reached }),
  };
}

/** Two machines with a cable between them, and no way to any other network. */
export async function startLan() {
  try {
    const host = await startMachine('192.168.77.1', [
      'unshare',
      ...(isRoot ? [] : ['--user', '--map-root-user']),
    ]);
    const friend = await startMachine('192.168.77.2', ['nsenter', ...host.enter, 'unshare']);
    host.ip(`link add cable type veth peer name cable netns ${friend.pid}`);
    for (const { ip, address } of [host, friend]) {
      ip(`address add ${address}/24 dev cable`);
      for (const device of ['lo', 'cable']) ip(`link set ${device} up`);
    }
    return { host, friend };
  } catch (cause) {
    throw new Error(`${NEEDS}. ${cause.message}`, { cause });
  }
}
