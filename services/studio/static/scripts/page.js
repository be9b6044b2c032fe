// Small tools for the page. Text only ever goes in as text nodes; the server's policy forbids any other way.

export const $ = selector => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function setIcon(button, name) {
  const [svg, use] = ["svg", "use"].map(tag => document.createElementNS("http://www.w3.org/2000/svg", tag));
  const address = `/static/icons.svg#${name}`;
  if (button.querySelector("use")?.getAttribute("href") === address) return button;
  use.setAttribute("href", address);
  for (const pair of [["viewBox", "0 0 24 24"], ["class", "icon"], ["aria-hidden", "true"]]) svg.setAttribute(...pair);
  svg.append(use);
  button.querySelector(".icon")?.remove();
  button.prepend(svg);
  return button;
}

export function clock(seconds, decimals = 0) {
  const rounded = Number(Math.max(seconds, 0).toFixed(decimals));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0")}`;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const fileName = path => path.split(/[\\/]/).pop();
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const pause = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));
export const same = (one, other) => JSON.stringify(one, sortedKeys) === JSON.stringify(other, sortedKeys);

function sortedKeys(_, value) {
  return value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

let toastTimer;
export function toast(text) {
  $("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 2000 + 50 * text.length);
}

/** The line under a dialog's content, which says what is going on or what went wrong. */
export function note(dialog, text = "", isBad = false) {
  dialog.querySelector(".note").textContent = text;
  dialog.querySelector(".note").classList.toggle("bad", isBad);
}

/** Makes a list one stop for Tab: the item that last had the focus, or else the first. */
export function oneTabStop(items, chosen = items.find(item => item.tabIndex === 0) ?? items[0]) {
  for (const item of items) item.tabIndex = item === chosen ? 0 : -1;
}

/** Puts these children in this order, and leaves alone those already in place, since moving one drops its focus. */
export function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, index) => parent.children[index] === child || parent.insertBefore(child, parent.children[index] ?? null));
}
