// The facts of --facts. A record does without those that are not ticked.

import { ask, latest } from "./api.js";
import { byId, counted, h, say } from "./dom.js";

const box = byId("shared");
let total, record, edited;

export function showShared({ folder, sharedFacts }, ofRecord, onEdit) {
  [total, record, edited] = [`${counted(sharedFacts, "fact")} of ${folder}`, ofRecord, onEdit];
  box.hidden = !folder || Boolean(record.earlier); // a counterexample has only its own facts
  if (folder) list();
}

const list = latest(async (signal) => {
  const { facts, more } = await ask("shared", { search: byId("shared-search").value }, signal);
  box.querySelector("ul").replaceChildren(...[...new Set([...record.without, ...facts])].map(item));
  say(byId("shared-rest"), more ? "There are more. Search to find them." : facts.length ? "" : "There is no such fact.");
  summarise();
}, (error) => say(byId("shared-rest"), error.message));

function item(fact) {
  const change = ({ target }) => {
    record.without = target.checked ? record.without.filter((other) => other !== fact) : [...record.without, fact];
    summarise();
    edited();
  };
  return h("li", {}, h("label", {}, h("input", { type: "checkbox", value: fact, checked: !record.without.includes(fact), change }), h("code", {}, fact)));
}

function summarise() {
  box.querySelector("summary").textContent = record.without.length ? `${total}, ${record.without.length} left out` : total;
}

byId("shared-search").addEventListener("input", list);
