// The promises are proved in turn while they are in sight, and again after each change.

import { ask } from "./api.js";
import { byId, counted, h } from "./dom.js";
import { showCounterexample } from "./inputs.js";

let promises = [], open = [], proving;

// showPromises reports whether there are any.
export function showPromises(next = []) {
  promises = next;
  forget();
  proveOpen();
  return promises.length > 0;
}

function forget() {
  proving = proving?.abort();
  open = promises.map((promise, index) => ({ ...promise, index, element: h("li", { class: "card padded" }) }));
  for (const promise of open) show(promise, { verdict: "proving…" });
  byId("verdicts").replaceChildren(...open.map(({ element }) => element));
}

async function proveOpen() {
  proving?.abort();
  const { signal } = proving = new AbortController();
  while (open.length > 0 && !byId("verdicts").hidden) {
    const answer = await ask("prove", { promise: open[0].index }, signal).catch((error) => ({ verdict: "no answer", reason: error.message }));
    if (signal.aborted) return;
    show(open.shift(), answer);
  }
}

function show({ element, name, line, text }, { verdict, reason, draft, counterexamples = [] }) {
  element.dataset.verdict = verdict;
  element.classList.toggle("of-draft", Boolean(draft));
  element.replaceChildren(h("div", { class: "promise" },
    h("div", { class: "row" }, h("span", { class: "verdict" }, verdict), h("h2", {}, name), h("span", { class: "line" }, `line ${line}`)),
    h("pre", {}, text),
    reason && h("p", {}, reason),
    counterexamples.map((record, i) => h("div", { class: "row" },
      h("button", { click: () => showCounterexample(name, record) }, counterexamples.length > 1 ? `Try record ${i + 1}` : "Try the counterexample"),
      h("code", {}, record.summary, record.earlier.length > 0 && `, after ${counted(record.earlier.length, "record")}`)))));
}

addEventListener("viewchange", proveOpen);
addEventListener("draftchange", () => showPromises(promises));
