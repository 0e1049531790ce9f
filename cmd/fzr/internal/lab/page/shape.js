// The handles that shape a model: corners and cells lie over the pictures, and params have sliders.

import { control } from "./controls.js";
import { byId, h, say } from "./dom.js";
import { newGesture, shape } from "./draft.js";

const layers = new WeakMap();
let params = [], layout, edition;

// Undo and Save end the gesture that the keys are making.
let keying;
addEventListener("draftchange", ({ detail }) => { if (detail !== "shape") keying = undefined; });
addEventListener("focusout", () => { keying = undefined; });

export function showShapeable(next) {
  edition = next.edition;
  say(byId("fixed"), next.fixed.join("\n"));
  byId("params").hidden = next.params.length === 0;
  if (layout !== (layout = JSON.stringify(next.params.map(({ value, ...rest }) => rest)))) {
    params = next.params.map(param);
    byId("params").lastElementChild.replaceChildren(...params.map(({ element }) => element));
  }
  params.forEach(({ settle }, i) => settle(next.params[i].value));
}

// A param shows what is typed while it has the focus, and otherwise the model's value.
function param(input) {
  let value;
  const { element, show } = control(input, async (text) => {
    if (keying?.element !== element) keying = { element, gesture: newGesture() };
    if (!await shape(edition, keying.gesture, { kind: "param", variable: input.name }, text)) settle(text);
  });
  const settle = (text) => {
    value = text;
    if (keying?.element !== element) show(value);
  };
  element.addEventListener("pointerdown", () => { keying = undefined; });
  element.addEventListener("focusout", () => show(value));
  return { element, settle };
}

// showHandles lays a picture's handles over it, or takes them away.
export function showHandles(panel, handles, ofEdition) {
  if (!layers.has(panel)) layers.set(panel, new Layer(panel.canvas));
  layers.get(panel).show(handles ?? {}, ofEdition);
}

// A Layer keeps each handle's element, and so its focus and its hold on the pointer.
class Layer {
  #handles = new Map();
  element = h("div", { class: "handles" });

  constructor(canvas) {
    canvas.after(this.element);
  }

  show({ width = 0, height = 0, corners = [], cells = [], choices }, ofEdition) {
    Object.assign(this, { width, choices, edition: ofEdition });
    Object.assign(this.element.style, { width: `${width}px`, height: `${height}px` });
    const old = this.#handles;
    this.#handles = new Map([...corners, ...cells].map((drawn) => {
      const key = JSON.stringify(drawn.part);
      const handle = old.get(key) ?? new (drawn.box ? Cell : Corner)(this);
      old.delete(key);
      handle.show(drawn);
      if (!handle.element.isConnected) this.element.append(handle.element);
      return [key, handle];
    }));
    for (const { element } of old.values()) element.remove();
  }
}

const tidy = (x) => Number(x.toPrecision(14));

class Corner {
  #drawn;
  #drag;

  constructor(layer) {
    this.layer = layer;
    this.element = h("div", {
      class: "corner", role: "slider", tabindex: 0,
      pointerdown: (event) => this.#grasp(event),
      pointermove: (event) => this.#drag && this.#move(this.#drag, this.#drag.from + (event.clientX - this.#drag.x) * this.#drag.scale),
      lostpointercapture: () => { this.#drag = undefined; },
      keydown: (event) => this.#nudge(event),
    });
  }

  show(drawn) {
    const { label, x, y, value, low, high, colour } = this.#drawn = drawn;
    const shown = String(Number(value.toPrecision(10)));
    Object.assign(this.element, { ariaLabel: label, ariaValueNow: shown, ariaValueMin: low, ariaValueMax: high });
    Object.assign(this.element.style, { left: `${x}px`, top: `${y}px`, color: colour });
    this.element.dataset.tip = `${label} ${shown}`;
    this.element.dataset.side = x < this.layer.width / 2 ? "right" : "left";
  }

  // A gesture keeps its own value and scale, since the picture lags behind it and may change its axis.
  #start() {
    const { value, scale } = this.#drawn;
    return { gesture: newGesture(), edition: this.layer.edition, from: value, value, scale };
  }

  #grasp(event) {
    if (event.button !== 0) return;
    this.element.setPointerCapture(event.pointerId);
    keying = undefined;
    this.#drag = { ...this.#start(), x: event.clientX };
  }

  #nudge(event) {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 }[event.key];
    if (!steps || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (keying?.element !== this.element) keying = { ...this.#start(), element: this.element };
    this.#move(keying, keying.value + steps * (event.shiftKey ? 10 : 1) * this.#drawn.step);
  }

  async #move(motion, to) {
    const { part, step, low, high } = this.#drawn;
    const value = Math.abs(to - motion.from) < step / 2 ? motion.from : Math.min(Math.max(tidy(Math.round(to / step) * step), low), high);
    if (value === motion.value) return;
    const refusal = await shape(motion.edition, motion.gesture, part, String(motion.value = value));
    if (refusal && keying === motion) keying = undefined; // so the next key starts from what is drawn
  }
}

class Cell {
  #drawn;

  constructor(layer) {
    this.layer = layer;
    this.button = h("button", { click: () => this.#edit() });
    this.element = h("div", { class: "cell" }, this.button);
  }

  show(drawn) {
    const [left, top, width, height] = (this.#drawn = drawn).box.map((pixels) => `${pixels}px`);
    Object.assign(this.element.style, { left, top, width, height });
    this.button.ariaLabel = `${drawn.label}: ${drawn.text}`;
  }

  #edit() {
    const { part, label, text, choices } = this.#drawn;
    const ofEdition = this.layer.edition;
    const close = () => {
      if (editor.contains(document.activeElement)) this.button.focus();
      editor.remove();
    };
    const take = async (value) => {
      if (await shape(ofEdition, newGesture(), part, value)) box.ariaInvalid = true;
      else close();
    };
    const box = h("input", { value: text, "aria-label": label, spellcheck: "false", autocomplete: "off" });
    const editor = h("div", {
      class: "editor",
      keydown: (event) => {
        if (event.key === "Escape") close();
        if (event.key === "Enter" && event.target === box) {
          event.preventDefault();
          take(box.value);
        }
      },
      focusout: (event) => editor.contains(event.relatedTarget) || queueMicrotask(() => editor.remove()),
    }, box, this.layer.choices[choices].map((choice) => h("button", { mousedown: (event) => event.preventDefault(), click: () => take(choice) }, choice)));
    document.body.append(editor);
    const { left, bottom } = this.element.getBoundingClientRect();
    editor.style.left = `${scrollX + Math.max(0, Math.min(left, document.body.clientWidth - editor.offsetWidth - 8))}px`;
    editor.style.top = `${scrollY + bottom + 2}px`;
    box.focus();
    box.select();
  }
}
