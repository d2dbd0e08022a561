export const find = <Found extends HTMLElement>(selector: string) =>
  document.querySelector(selector) as Found;

/** Text is added as text, so a player's name can never become markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Leaves alone the children that stay, so that only a new card is animated and none loses the focus. */
export function keepChildren(
  parent: Element,
  keys: readonly string[],
  create: (key: string) => HTMLElement,
): void {
  const children = [...parent.children] as HTMLElement[];
  for (const child of children) if (!keys.includes(child.dataset.key as string)) child.remove();
  for (const key of keys) {
    if (children.some((child) => child.dataset.key === key)) continue;
    parent.appendChild(create(key)).dataset.key = key;
  }
}

export function showTrouble(message = ''): void {
  Object.assign(find('#trouble'), { textContent: message, hidden: !message });
}

export const report = (error: Error): void => showTrouble(error.message);
