// A control holds an input's value as text, as it would be typed after name= on the
// command line. Each is { element, show(text) }, and calls edit(text) on a change.

import { h, offer } from "./dom.js";

let serial = 0;

export function control(input, edit) {
  const id = `input-${serial++}`;
  const { parts, show } = kinds[input.kind](input, id, edit);
  const element = h("div", { class: `control ${input.kind}`, "data-input": input.name },
    h("label", { for: id }, input.name), parts, input.doc && h("p", { class: "hint" }, input.doc));
  return { element, show };
}

function box(tag, input, id, edit, attributes = {}) {
  return h(tag, {
    id, spellcheck: "false", autocomplete: "off", placeholder: input.optional ? "none" : "",
    input: (event) => edit(event.target.value), ...attributes,
  });
}

// point moves a slider to a number. Without one, the slider has no thumb.
function point(slider, text = "") {
  const known = text.trim() !== "" && Number.isFinite(Number(text));
  if (known) slider.value = Number(text);
  slider.classList.toggle("unset", !known);
  slider.ariaValueText = known ? null : "no value";
}

function number(input, id, edit) {
  const { low, high, step } = input.slider;
  const slide = (text) => point(slider, input.comma ? text.replaceAll(".", "").replace(",", ".") : text);
  const slid = () => {
    slide(typed.value = input.comma ? slider.value.replace(".", ",") : slider.value);
    edit(typed.value);
  };
  const typed = box("input", input, id, (text) => { slide(text); edit(text); });
  const slider = h("input", { type: "range", min: low, max: high, step, "aria-label": input.name, input: slid });
  const ends = h("div", { class: "ends", "aria-hidden": "true" }, h("span", {}, String(low)), h("span", {}, String(high)));
  return { parts: [typed, slider, ends], show: (text) => slide(typed.value = text) };
}

function fuzzy(input, id, edit) {
  const { parts, show } = number(input, id, edit);
  return { parts: [...parts, h("p", { class: "hint" }, "A number, or a shape such as triangle(1, 2, 4).")], show };
}

function category(input, id, edit) {
  const select = h("select", { id, change: () => edit(select.value) });
  const options = input.elements.map((element) => [element, element]);
  const show = (text) => {
    const unlisted = text !== "" && !input.elements.includes(text);
    offer(select, [...(input.optional || text === "" ? [["", "(none)"]] : []), ...options, ...(unlisted ? [[text, text]] : [])]);
    select.value = text;
  };
  return { parts: [select], show };
}

function set(input, id, edit) {
  const mostSliders = 16;
  const slide = (text) => {
    const degrees = text.replace(/[[\]]/g, "").split(",");
    sliders.forEach((slider, i) => {
      slider.value = 0;
      point(slider, degrees[i]);
    });
  };
  const typed = box("input", input, id, (text) => { slide(text); edit(text); });
  const slid = () => {
    slide(typed.value = `[${sliders.map((slider) => slider.value).join(", ")}]`);
    edit(typed.value);
  };
  const sliders = (input.elements.length > mostSliders ? [] : input.elements)
    .map((element) => h("input", { type: "range", min: 0, max: 1, step: 0.01, "aria-label": `${input.name}: ${element}`, input: slid }));
  const rows = sliders.map((slider, i) => h("div", { class: "element" }, h("span", { "aria-hidden": "true" }, input.elements[i]), slider));
  return { parts: [typed, ...rows], show: (text) => slide(typed.value = text) };
}

function text(tag, attributes) {
  return (input, id, edit) => {
    const typed = box(tag, input, id, edit, attributes);
    return { parts: [typed], show: (value) => { typed.value = value; } };
  };
}

const kinds = {
  number, fuzzy, category, set,
  name: text("input"),
  time: text("input", { placeholder: "2027-01-04T10:00:00Z" }),
  signal: text("textarea", { rows: 3, placeholder: "[0.1, 0.4, 0.2]" }),
  facts: text("textarea", { rows: 9, wrap: "off", placeholder: "one fact on each line" }),
};
