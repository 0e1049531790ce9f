// The page's text goes in through these functions, and so never as markup.

export const byId = (id) => document.getElementById(id);

// h makes an element. A child is a node, a text, a list of those, or false for none.
export function h(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value);
    }
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

// say puts a text in an element, which is hidden without one.
export function say(element, text = "") {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

// offer gives a select its options, as [value, text], and keeps its choice if it can.
export function offer(select, options) {
  const chosen = select.selectedOptions[0]?.value;
  select.replaceChildren(...options.map(([value, text]) => h("option", { value }, text)));
  if (options.some(([value]) => value === chosen)) select.value = chosen;
}

export const rounded = (x, digits = 3) => String(Math.abs(x) < 10 ** digits ? Number(x.toPrecision(digits)) : Math.round(x));

export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// bar draws a degree.
export function bar(degree) {
  const filled = h("span", {});
  filled.style.width = `${100 * Math.min(degree, 1)}%`;
  return h("span", { class: "bar" }, filled);
}
