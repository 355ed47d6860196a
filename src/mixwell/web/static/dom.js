// Users' text enters the page only through these helpers and `textContent`, so it is never read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

/** Put a message in an element, which is hidden if there is none. */
export function say(id, message) {
  byId(id).textContent = message;
  byId(id).hidden = !message;
}

/** Fill a titled block, which is hidden if there is nothing to put in it. */
export function fill(id, children) {
  byId(id).lastElementChild.replaceChildren(...children);
  byId(id).hidden = !children.length;
}

export const visible = (symbol) => (symbol === " " ? "␣" : symbol);
export const sentence = (words) => words && `${words[0].toUpperCase()}${words.slice(1)}.`;
