// Apart from browser.ts, which needs vitest, so that scripts can start a browser too.
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** A name that is not localhost, so not a secure context, and that leads to this machine. */
export const LAN_NAME = 'tidekeep.test';

export const programPath = (name) =>
  execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim();

/** Chromium without its windows and toolbars, which cost a second and a half of CPU for each page. */
export const CHROMIUM = 'chromium-headless-shell';

/** No name leads anywhere but to this machine, and the only address that can be reached is `address`. */
export function launchChromium({ executablePath = programPath(CHROMIUM), address = '127.0.0.1' } = {}) {
  return chromium.launch({
    executablePath,
    args: [
      '--use-angle=swiftshader',
      '--enable-unsafe-swiftshader',
      // Only WebGL goes through the software GPU, which is twenty times dearer for the rest.
      '--disable-gpu-compositing',
      '--disable-gpu-rasterization',
      '--disable-accelerated-2d-canvas',
      '--disable-quic',
      `--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE ${address}`,
    ],
  });
}
