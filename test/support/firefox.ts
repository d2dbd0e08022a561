// Playwright cannot drive Debian's Firefox, so this speaks WebDriver BiDi (https://w3c.github.io/webdriver-bidi/).
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { WebSocket } from 'ws';
import { atEnd } from './clean-up.ts';
import { launch, scratchFolder } from './processes.ts';

const PATIENCE = { timeout: 60_000, interval: 100 };

async function startFirefox(downloads) {
  const profile = scratchFolder();
  const preferences = {
    'browser.download.folderList': 2,
    'browser.download.dir': downloads,
    // No name is looked up, so Firefox's own services are not called.
    'network.dns.disabled': true,
  };
  const lines = Object.entries(preferences).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`,
  );
  writeFileSync(join(profile, 'user.js'), lines.join('\n'));
  const args = ['--headless', '--no-remote', '--profile', profile, '--remote-debugging-port', '0'];
  const firefox = launch('firefox-esr', args, { env: { ...process.env, HOME: profile } });
  await expect.poll(() => firefox.stderr, PATIENCE).toContain('WebDriver BiDi listening');
  const socket = new WebSocket(`${/ws:\S+/.exec(firefox.stderr)[0]}/session`);
  await once(socket, 'open');
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    socket.emit(message.type === 'event' ? message.method : `answer ${message.id}`, message);
  });
  let lastId = 0;
  async function send(method, params = {}) {
    socket.send(JSON.stringify({ id: ++lastId, method, params }));
    const [{ result, error, message }] = await once(socket, `answer ${lastId}`);
    if (error) throw new Error(`${method}: ${error}: ${message}`);
    return result;
  }
  await send('session.new', { capabilities: {} });
  atEnd(async () => {
    await send('browser.close');
    await firefox.exited;
  });
  return { socket, send };
}

/** Runs in the page. The middle of the last such element with this text or label, if nothing covers it. */
function findSpot(selector, text) {
  const element = [...document.querySelectorAll(selector)].findLast((each) =>
    (each.textContent.trim() || each.querySelector('[aria-label]')?.ariaLabel)?.match(text),
  );
  element?.scrollIntoView({ block: 'nearest' });
  const box = element?.getBoundingClientRect();
  if (!box || element.disabled) return null;
  const spot = { x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) };
  return element.contains(document.elementFromPoint(spot.x, spot.y)) ? spot : null;
}

/** A page in a Firefox of its own, with real mouse and key events. `errors` lists what the page logs or throws. */
export async function openInFirefox(url) {
  const downloads = scratchFolder();
  const { socket, send } = await startFirefox(downloads);
  const { context } = await send('browsingContext.create', { type: 'tab' });
  const errors = [];
  socket.on('log.entryAdded', ({ params }) => params.level === 'error' && errors.push(params.text));
  await send('session.subscribe', { events: ['log.entryAdded'], contexts: [context] });
  await send('browsingContext.setViewport', { context, viewport: { width: 800, height: 560 } });
  const act = (type, ...actions) =>
    send('input.performActions', { context, actions: [{ type, id: type, actions }] });

  const page = {
    errors,
    downloads,
    goto: (to) => send('browsingContext.navigate', { context, url: to, wait: 'complete' }),
    reload: () => send('browsingContext.reload', { context, wait: 'complete' }),
    /** Arguments and the result travel as JSON. */
    async evaluate(run, ...args) {
      const expression = `JSON.stringify((${run})(...${JSON.stringify(args)}) ?? null)`;
      const answer = await send('script.evaluate', { expression, target: { context }, awaitPromise: false });
      if (answer.exceptionDetails) throw new Error(answer.exceptionDetails.text);
      return JSON.parse(answer.result.value);
    },
    textOf: (selector) => page.evaluate((each) => document.querySelector(each)?.textContent, selector),
    /** `text` is the source of a regular expression. */
    async click(selector, text) {
      const find = async () =>
        (await page.evaluate(findSpot, selector, text)) ?? expect.fail(`No ${selector} ${text}`);
      const spot = await vi.waitFor(find, PATIENCE);
      await act(
        'pointer',
        { type: 'pointerMove', ...spot },
        { type: 'pointerDown', button: 0 },
        { type: 'pointerUp', button: 0 },
      );
    },
    async press(...names) {
      for (const name of names) await page.click('button', `^${name}$`);
    },
    keyDown: (value) => act('key', { type: 'keyDown', value }),
    keyUp: (value) => act('key', { type: 'keyUp', value }),
    screenshot: async () =>
      Buffer.from((await send('browsingContext.captureScreenshot', { context })).data, 'base64'),
  };
  await page.goto(url);
  return page;
}
