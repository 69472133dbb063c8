// Making elements. Strings become text nodes, so nothing that a user or a model wrote is ever parsed as HTML.

export const byId = (id) => document.getElementById(id);

/** Children may be nested in arrays. Those that are false, null or empty are left out. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat(Infinity)) if (child || child === 0) made.append(child);
  return made;
}
