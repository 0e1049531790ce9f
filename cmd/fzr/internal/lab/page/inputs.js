// The record on the page: a row of a source, with the user's edits. Edits are kept
// by name, like the source, so that they outlast a change to the model.

import { ask, keep, kept, latest } from "./api.js";
import { control } from "./controls.js";
import { byId, counted, offer, say } from "./dom.js";
import { showShared } from "./shared.js";

export const record = { source: 0, row: 0, facts: null, without: [], ...kept("record") };
record.edits = Object.assign(Object.create(null), record.edits);

let chosen = kept("chosen"); // the source's name and the row, which a faulty file may lack for a while
let model, controls = [], facts, layout, redraw;

function changed() {
  byId("reset").hidden = Object.keys(record.edits).length === 0 && record.facts === null && record.without.length === 0;
  keep("record", record);
  keep("chosen", chosen);
  redraw();
}

export function onChange(callback) {
  redraw = callback;
}

export const takesInputs = ({ controls, relations }) => controls.length > 0 || Boolean(relations);

export function showInputs(next) {
  model = next;
  byId("no-inputs").hidden = takesInputs(model);
  byId("picker").hidden = !takesInputs(model) && model.sources.length === 1;
  if (layout !== (layout = JSON.stringify([model.controls, model.relations]))) buildControls();
  offer(byId("source"), model.sources.map((source, i) => [String(i), source.name]));
  record.source = Math.max(0, model.sources.findIndex((source) => source.name === chosen?.name));
  goTo(model.sources[record.source].name === chosen?.name ? chosen.row : 0);
  if (takesInputs(model)) chosen ??= place();
}

const place = () => ({ name: model.sources[record.source].name, row: record.row });

function buildControls() {
  const edited = (change) => (text) => {
    change(text);
    changed();
  };
  controls = model.controls.map((input) => control(input, edited((text) => { record.edits[input.name] = text; })));
  facts = model.relations && control({ name: "facts", kind: "facts", doc: model.relations.join("\n") }, edited((text) => { record.facts = text; }));
  byId("controls").replaceChildren(...[...controls, facts].filter(Boolean).map(({ element }) => element));
  byId("controls").hidden = true; // until they have their values
}

function goTo(row) {
  const { rows } = model.sources[record.source];
  record.row = Math.min(Math.max(row || 0, 0), rows - 1);
  byId("source").value = record.source;
  byId("rows").hidden = rows === 1;
  byId("row").max = rows;
  byId("row").value = record.row + 1;
  byId("row-count").textContent = `of ${rows}`;
  showShared(model, record, changed);
  load();
}

const load = latest(async (signal) => {
  const row = await ask("record", { source: record.source, row: record.row }, signal);
  controls.forEach(({ show }, i) => show(record.edits[model.controls[i].name] ?? row.values[i] ?? ""));
  facts?.show(record.facts ?? row.facts);
  byId("controls").hidden = false;
  const after = record.earlier
    ? `It began as a counterexample to “${record.refutes}”${record.earlier.length > 0 ? `, and follows ${counted(record.earlier.length, "record")}` : ""}.`
    : model.stateful && record.row > 0 && "It follows the records before it.";
  const moved = chosen && JSON.stringify(chosen) !== JSON.stringify(place()) && `Record ${chosen.row + 1} of “${chosen.name}” is not there now.`;
  const notes = record.earlier ? [after] : [moved, row.id && `id ${row.id}`, after, row.note, model.sources[record.source].note];
  byId("origin").textContent = notes.filter(Boolean).join("\n");
  changed();
}, () => changed()); // which fails alike, and takes the last record's results away

// showCounterexample gives every input its value from a record that the prover has found.
export function showCounterexample(refutes, { edits, facts: ownFacts, earlier }) {
  Object.assign(record, { edits: Object.assign(Object.create(null), edits), facts: ownFacts, without: [], earlier, refutes });
  goTo(record.row);
}

function pick(row) {
  record.edits = Object.create(null);
  record.facts = null;
  record.without = [];
  record.earlier = null;
  goTo(row);
  chosen = place();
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
