import { signal } from '@preact/signals';

function read() {
  const [page = '', query] = location.hash.replace(/^#\/?/, '').split(/\?(.*)/s);
  return { page, params: new URLSearchParams(query) };
}

/** The fragment, as `#/page?name=value`, so that a search or a world can be linked to and gone back to. */
export const route = signal(read());

addEventListener('hashchange', () => {
  route.value = read();
});

export function linkTo(page: string, params: Record<string, string> = {}): string {
  const query = String(new URLSearchParams(params));
  return `#/${page}${query && `?${query}`}`;
}

export const param = (name: string): string => route.value.params.get(name) ?? '';

/** Adds no step to the browser's history. */
export function setParam(name: string, value: string): void {
  const { page, params } = route.value;
  const { [name]: _old, ...others } = Object.fromEntries(params);
  history.replaceState(null, '', linkTo(page, value ? { ...others, [name]: value } : others));
  route.value = read();
}
