// The outputs, the rules' strengths and the explanation of a record.

import { bar, byId, counted, h, rounded } from "./dom.js";

let speaking;

export function showOutputs(outputs) {
  byId("outputs").replaceChildren(...outputs.map(output));
  clearTimeout(speaking); // a screen reader waits until the control rests
  speaking = setTimeout(() => {
    byId("spoken").textContent = outputs.map(({ name, value }) => `${name}: ${value || "no value"}`).join("; ");
  }, 600);
}

function output({ name, value, terms = [], moreTerms, facts = [], moreFacts, attributes = [] }) {
  const nothing = new Map([["", "no value"], ["[]", "no facts"]]).get(value);
  const longest = 16; // characters in large type
  return h("div", { class: "card output", "data-output": name },
    h("div", { class: "headline" },
      h("h2", {}, name),
      facts.length > 0
        ? h("ul", { class: "value atoms", tabindex: 0, "aria-label": name },
          facts.map((fact) => h("li", {}, fact)), moreFacts && h("li", { class: "muted" }, `and ${moreFacts} more`))
        : h("p", { class: `value ${nothing ? "muted" : ""} ${value.length > longest ? "long" : ""}` }, nothing ?? value),
      attributes.length > 0 && h("p", { class: "hint" }, attributes.map((a) => `${a.name} = ${rounded(a.degree, 4)}`).join(", "))),
    terms.length > 0 && h("ul", { class: "degrees" },
      terms.map((term) => h("li", {}, h("span", { title: term.name }, term.name), bar(term.degree), h("span", { class: "figure" }, rounded(term.degree)))),
      moreTerms && h("li", { class: "hint" }, `and ${moreTerms} more`)));
}

export function showRules({ rules = [], fired, fault }, total) {
  const part = rules.length < fired ? `; these are the strongest ${rules.length}` : "";
  byId("rules").querySelector(".hint").textContent = fault ? "" : `${fired} of ${counted(total, "rule")} fired${part}`;
  byId("rules").querySelector("ol").replaceChildren(...rules.map((rule) => reason(rule)));
}

const place = (file, line) => (file ? `line ${line} of ${file}` : `line ${line}`);

function reason({ degree, rule, file, line, unmet }, isCost) {
  return h("li", { class: degree > 0 ? "" : "idle" },
    h("span", { class: "strength" }, h("span", { class: "figure" }, isCost && "cost ", rounded(degree)), !isCost && bar(degree)),
    h("span", { class: "rule" }, h("code", {}, rule), unmet && h("span", { class: "unmet" }, unmet)),
    h("span", { class: "line" }, line > 0 && place(file, line)));
}

export function showExplanation(findings) {
  const rings = Map.groupBy(findings, ({ heading }) => heading);
  byId("findings").replaceChildren(...[...rings].map(([ring, list]) =>
    h("section", { class: "ring" }, h("h2", {}, ring), h("div", {}, list.map(finding)))));
}

function finding({ summary, details = [], reasons = [], areCosts, moreReasons, proofs = [] }) {
  return h("div", { class: "finding" },
    h("p", { class: "summary" }, summary),
    details.map((detail) => h("p", { class: "detail" }, detail)),
    reasons.length > 0 && h("ol", { class: "reasons" }, reasons.map((each) => reason(each, areCosts))),
    moreReasons && h("p", { class: "hint" }, `and ${moreReasons} more`),
    proofs.map(proof));
}

// A proof comes in the runtime's own words, with two spaces for each level.
function proof(text) {
  return h("div", { class: "proofs" }, text.trimEnd().split("\n").map((line) => {
    const step = h("p", {}, h("code", {}, line.trimStart()));
    step.style.paddingLeft = `${line.search(/\S/)}ch`;
    return step;
  }));
}
