// The lab draws each picture for the room that it has here.

import { h, offer } from "./dom.js";

export const dark = matchMedia("(prefers-color-scheme: dark)");

// A picture comes with its names escaped. The policy lets no other code turn text into markup.
const policy = window.trustedTypes?.createPolicy("picture", { createHTML: (text) => text });
const markup = (text) => policy?.createHTML(text) ?? text;
const shown = new WeakMap();

// A picture keeps off the edge of its card, whose width may be a fraction. Most choose their own height.
const roomOf = (element) => ({ width: element.clientWidth - 2, height: element.closest(".fills") ? element.clientHeight - 2 : 0 });

export const frameOf = (element) => ({ ...roomOf(element), dark: dark.matches });

// paint shows a drawing, or why there is none.
export function paint(element, { svg, fault = "" }) {
  const old = shown.get(element);
  if (svg) {
    const [tag, ...lines] = svg.trimEnd().split("\n").slice(0, -1);
    if (tag !== old?.tag) element.innerHTML = markup(tag);
    revise(element.firstChild, tag === old?.tag ? old.lines : [], lines);
    shown.set(element, { tag, lines });
  } else if (fault !== old?.fault) {
    element.replaceChildren(h("p", { class: "blank" }, fault));
    shown.set(element, { fault });
  }
}

// revise spares the children whose lines stay, so that only the rest are laid out and painted.
function revise(parent, oldLines, lines) {
  const children = [...parent.children];
  const places = new Map(oldLines.map((line, i) => [line, i]).reverse());
  let next = 0;
  let fresh = "";
  const replaceUpTo = (place) => {
    while (next < place) children[next++].remove();
    if (fresh) (children[place] ?? parent).insertAdjacentHTML(children[place] ? "beforebegin" : "beforeend", markup(fresh));
    next = place + 1;
    fresh = "";
  };
  for (const line of lines) {
    const place = oldLines[next] === line ? next : places.get(line);
    if (place >= next) {
      replaceUpTo(place);
    } else {
      fresh += line;
    }
  }
  replaceUpTo(children.length);
}

// onNewFrame calls back when an element needs its picture drawn again.
export function onNewFrame(element, redraw) {
  roomObserver(redraw).observe(element);
  dark.addEventListener("change", () => element.clientWidth && redraw());
}

function roomObserver(changed) {
  const rooms = new WeakMap();
  const room = (element) => JSON.stringify(roomOf(element));
  return new ResizeObserver((entries) => {
    const fresh = entries.filter(({ target, contentRect }) => contentRect.width && room(target) !== rooms.get(target));
    for (const { target } of entries) rooms.set(target, room(target));
    if (fresh.length) changed();
  });
}

// A Gallery keeps a panel for each picture. Only those in sight are drawn, so that a
// large model costs no more than a small one.
export class Gallery {
  #panels = new Map();
  #inSight = new Set();
  #observers;

  constructor(container, redraw) {
    this.container = container;
    this.redraw = redraw;
    const sight = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) this.#inSight[isIntersecting ? "add" : "delete"](target);
      if (entries.some((entry) => entry.isIntersecting)) redraw();
    }, { rootMargin: "100px" });
    this.#observers = [sight, roomObserver(redraw)];
    dark.addEventListener("change", () => this.#inSight.size && redraw());
  }

  // hang keeps the panels that it has, with their settings.
  hang(offers) {
    const old = this.#panels;
    const keys = offers.map((picture) => JSON.stringify(picture));
    if (String(keys) === String([...old.keys()])) return;
    this.#panels = new Map(keys.map((key, i) => [key, old.get(key) ?? new Panel(offers[i], this.redraw)]));
    this.container.replaceChildren(...[...this.#panels.values()].map((panel) => panel.card));
    this.#inSight.clear();
    for (const observer of this.#observers) {
      observer.disconnect();
      for (const panel of this.#panels.values()) observer.observe(panel.canvas);
    }
  }

  clear() {
    for (const panel of this.#panels.values()) paint(panel.canvas, {});
  }

  inSight() {
    return [...this.#panels.values()].filter((panel) => this.#inSight.has(panel.canvas));
  }
}

class Panel {
  #choices = {};

  constructor({ view, variable, axes, hasMap, steps, columns }, redraw) {
    this.picture = { view, variable };
    this.canvas = h("div", { class: "picture" });
    this.card = h("div", { class: "card", "data-view": view }, this.canvas);
    if (columns) this.canvas.style.minWidth = `${80 + 56 * columns}px`;
    this.card.classList.toggle("broad", columns > 5);
    if (steps) {
      const counts = [Math.ceil(steps / 4), steps, 4 * steps, 16 * steps].map((n) => [String(n), String(n)]);
      this.card.append(h("div", { class: "axes", change: (event) => this.#choose(event.target, redraw) }, this.#choice("steps", "steps", counts, String(steps))));
    }
    if (axes?.length > 1) {
      const names = axes.map((name) => [name, name]);
      const selects = [
        this.#choice("x", "x", names, axes[0]),
        this.#choice("y", "y", names, axes[1]),
        hasMap && this.#choice("view", "as", [["surface", "surface"], ["map", "map"]], view),
      ];
      this.card.append(h("div", { class: "axes", change: (event) => this.#choose(event.target, redraw) }, selects));
    }
  }

  #choice(name, label, options, first) {
    const select = h("select", { name });
    offer(select, options);
    this.#choices[name] = select.value = first;
    return h("label", {}, label, select);
  }

  // Choosing the other axis's input swaps the two.
  #choose({ name, value }, redraw) {
    const other = { x: "y", y: "x" }[name];
    if (other && this.#choices[other] === value) {
      this.#choices[other] = this.card.querySelector(`[name=${other}]`).value = this.#choices[name];
    }
    this.#choices[name] = value;
    redraw();
  }

  wish() {
    return { ...this.picture, ...this.#choices, ...frameOf(this.canvas) };
  }
}

export function paintAll(panels, drawings) {
  panels.forEach((panel, i) => paint(panel.canvas, drawings[i]));
}
