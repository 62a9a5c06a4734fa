/** The page's element with an id, which must have a given type. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** Adds an element with some text to a parent. */
export function add<Tag extends keyof HTMLElementTagNameMap>(parent: Element, tag: Tag, text = ""): HTMLElementTagNameMap[Tag] {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}
