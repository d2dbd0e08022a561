import { signal } from '@preact/signals';

let visits = 0;

function read() {
  const [page = '', ...parts] = location.hash.replace(/^#\/?/, '').split('/');
  return { page, parts, visit: visits++ };
}

/** The fragment, as `#/page/part/part`. Secrets ride there because no server or proxy is sent it. */
export const route = signal(read());

addEventListener('hashchange', () => {
  route.value = read();
});

export function navigate(path: string, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', `#/${path}`);
  route.value = read();
}

/** Changes what a refresh would open, and leaves the screen as it is. */
export function rewriteAddress(path: string): void {
  history.replaceState(null, '', `#/${path}`);
}
