// Building the page's elements. Text from runs reaches it only as text nodes.

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
/** To one decimal, with an exact half rounded to the even digit, as Python does. */
const tenths = (number) => (Math.abs(number * 4) % 2 === 1 ? (2 * Math.round(number * 5)) / 10 : number).toFixed(1);
const points = (number) => String(Number(number.toFixed(2)));

/** Children may be nested lists; those that are false, null or empty are left out. */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) parent.append(child);
  return parent;
}

const element = (tag, properties, ...children) => fill(Object.assign(document.createElement(tag), properties), children);
const box = (className, ...children) => element("div", { className }, children);
const tag = (className, ...children) => element("span", { className: `tag ${className}` }, children);
const note = (...children) => element("p", { className: "note" }, children);

/** `filters` is whatever URLSearchParams takes. */
const address = (filters, anchor = "items") => `#${anchor}&${new URLSearchParams(filters)}`.replace(/&$/, "");
const link = (filters, ...children) => element("a", { href: address(filters) }, children);

/** Wraps stretches of a text. A layer has a tag, a class and ordered ranges; later layers nest in earlier ones. */
function marked(text, [layer, ...inner], start = 0, end = text.length) {
  if (start >= end) return [];
  if (!layer) return [text.slice(start, end)];
  const parts = [];
  let done = start;
  for (const [from, to] of layer.ranges) {
    if (from >= end) break;
    if (to <= done) continue;
    const [first, last] = [Math.max(from, done), Math.min(to, end)];
    parts.push(marked(text, inner, done, first));
    parts.push(element(layer.tag, { className: layer.className }, marked(text, inner, first, last)));
    done = last;
  }
  return [parts, marked(text, inner, done, end)];
}
