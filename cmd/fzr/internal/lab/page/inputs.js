// The record on the page: a row of a source, with the user's edits. Edits are kept
// by name, so that they outlast a change to the model.

import { ask, latest } from "./api.js";
import { control } from "./controls.js";
import { byId, offer, say } from "./dom.js";

export const record = { source: 0, row: 0, edits: Object.create(null), facts: null };

let model, controls = [], facts, layout, changed;

export function onChange(callback) {
  changed = callback;
}

export const takesInputs = ({ controls, relations }) => controls.length > 0 || Boolean(relations);

export function showInputs(next) {
  model = next;
  byId("no-inputs").hidden = takesInputs(model);
  byId("picker").hidden = !takesInputs(model) && model.sources.length === 1;
  if (layout !== (layout = JSON.stringify([model.controls, model.relations, model.factFiles]))) buildControls();
  const name = byId("source").selectedOptions[0]?.text;
  offer(byId("source"), model.sources.map((source, i) => [String(i), source.name]));
  record.source = Math.max(0, model.sources.findIndex((source) => source.name === name));
  goTo(record.row);
}

function buildControls() {
  const edited = (change) => (text) => {
    change(text);
    byId("reset").hidden = false;
    changed();
  };
  controls = model.controls.map((input) => control(input, edited((text) => { record.edits[input.name] = text; })));
  const shared = (model.factFiles ?? []).map((path) => `Every record also has the facts of ${path}`);
  facts = model.relations && control({ name: "facts", kind: "facts", doc: [...model.relations, ...shared].join("\n") }, edited((text) => { record.facts = text; }));
  byId("controls").replaceChildren(...[...controls, facts].filter(Boolean).map(({ element }) => element));
}

function goTo(row) {
  const { rows } = model.sources[record.source];
  record.row = Math.min(Math.max(row || 0, 0), rows - 1);
  byId("source").value = record.source;
  byId("rows").hidden = rows === 1;
  byId("row").max = rows;
  byId("row").value = record.row + 1;
  byId("row-count").textContent = `of ${rows}`;
  load();
}

const load = latest(async (signal) => {
  const row = await ask("record", { source: record.source, row: record.row }, signal);
  controls.forEach(({ show }, i) => show(record.edits[model.controls[i].name] ?? row.values[i] ?? ""));
  facts?.show(record.facts ?? row.facts);
  const after = model.stateful && record.row > 0 && "It follows the records before it.";
  byId("origin").textContent = [row.id && `id ${row.id}`, after, row.note, model.sources[record.source].note].filter(Boolean).join("\n");
  changed();
}, () => changed()); // which fails alike, and takes the last record's results away

function pick(row) {
  record.edits = Object.create(null);
  record.facts = null;
  byId("reset").hidden = true;
  goTo(row);
}

byId("source").addEventListener("change", (event) => {
  record.source = Number(event.target.value);
  pick(0);
});
byId("row").addEventListener("change", (event) => pick(Math.round(event.target.valueAsNumber) - 1));
byId("previous-row").addEventListener("click", () => pick(record.row - 1));
byId("next-row").addEventListener("click", () => pick(record.row + 1));
byId("reset").addEventListener("click", () => {
  byId("source").focus();
  pick(record.row);
});
