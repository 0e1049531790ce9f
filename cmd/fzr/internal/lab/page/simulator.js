// The agent-based Hopfield simulator. The lab makes each move, and the page shows it.

import { Agents } from "./agents.js";
import { ask, ifSlow, latest } from "./api.js";
import { bar, byId, counted, h, offer, pause, rounded, say } from "./dom.js";
import { record } from "./inputs.js";
import { frameOf, onNewFrame, paint } from "./pictures.js";

const form = byId("parameters");
const fields = form.elements;
const paces = {
  slow: { moves: 1, wait: 700, rest: 1500 },
  moves: { moves: 1, wait: 120, rest: 900 },
  trials: { moves: 1e6, wait: 40, rest: 40 },
};

let simulation; // its id, once it is set up
let stale = true; // so it must be set up again
let program = 0; // whose neurons are drawn
let agents, going, comparing;
let owed = 0; // moves
let readings = 0; // of the model
let cause; // of the simulation and the comparison

export function showSimulator({ networks = [] }) {
  readings++;
  offer(fields.network, [...networks.map((name) => [name, name]), ["", "random programs"]]);
  byId("network-choice").hidden = networks.length === 0;
  follow();
}

// follow starts anew if the results are of other parameters, another record or another model.
function follow() {
  const now = JSON.stringify(fields.network.value ? [parameters(), readings] : { ...parameters(), record: null });
  if (cause === now) return advance();
  cause = now;
  forgetComparison();
  forgetNetwork();
  setUp();
}

function forgetNetwork() {
  for (const id of ["agents", "story", "monitors", "links", "clause-count", "clauses"]) byId(id).replaceChildren();
  paint(byId("energy"), {});
  program = 0;
}

function parameters() {
  const numbers = [...fields].filter(({ type }) => type === "number").map(({ name, valueAsNumber }) => [name, valueAsNumber]);
  return {
    ...Object.fromEntries(numbers), record, network: fields.network.value, shuffled: fields.shuffled.checked,
    hebb: fields.learning.value === "hebb", fuzzy: fields.relaxation.value === "fuzzy",
  };
}

function fail(error) {
  say(byId("simulator-fault"), error.message);
  forgetNetwork();
  owed = 0;
  setGoing(false);
}

// advance sets the simulation up if it has to, and makes the moves that are owed.
const advance = latest(async () => {
  if (!form.checkVisibility()) return setGoing(false);
  if (!form.reportValidity()) throw new Error("A parameter lies outside its range.");
  if (stale || !simulation) {
    stale = simulation = false;
    simulation = await ifSlow(ask("setup", parameters()), () => { byId("story").textContent = "Setting up…"; });
    program = 0;
  }
  const pace = paces[byId("pace").value];
  const moves = going ? pace.moves : owed;
  owed = 0;
  const now = await ask("step", { simulation, moves, program, curve: { ...frameOf(byId("energy")), height: 250 } });
  if (stale) return; // its cause has changed meanwhile
  show(now);
  if (now.done) setGoing(false);
  byId("go").disabled = byId("step").disabled = now.done;
  if (going) {
    await pause(now.ended ? pace.rest : pace.wait);
    advance();
  }
}, fail);

function setUp() {
  byId("random").disabled = fields.network.value !== "";
  fields.NH.disabled = fields.learning.value !== "hebb";
  stale = true;
  owed = 0;
  setGoing(false);
  advance();
}

function setGoing(now) {
  going = now;
  byId("go").textContent = going ? "Pause" : "Go";
  byId("story").setAttribute("aria-live", going ? "off" : "polite");
}

function show(now) {
  say(byId("simulator-fault"));
  if (now.wiring) {
    agents = new Agents(now.wiring);
    program = now.program;
    byId("agents").replaceChildren(agents.element);
    say(byId("links"), now.wiring.moreLinks ? `${counted(now.wiring.moreLinks, "weaker link")} not drawn` : "");
  }
  agents.show(now);
  paint(byId("energy"), now.curve);
  byId("story").textContent = now.done ? `${now.story} It was the last.` : now.story;
  byId("monitors").replaceChildren(...[
    ["Program", `${now.program} of ${now.programs}`],
    ["Trial", `${now.trial} of ${now.trials}`],
    ["Energy", rounded(now.energy, 5)],
    [now.goal, rounded(now.least, 5)],
    ["Global minima ratio", now.judged ? rounded(now.globalMinima) : "–"],
    ["Hamming distance", now.judged ? rounded(now.hamming) : "–"],
  ].map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
  showClauses(now);
}

function showClauses({ clauses, size, violated, broken }) {
  const own = fields.network.value !== "";
  const kinds = own && violated > 0 ? `: ${broken} hard and ${violated - broken} soft` : "";
  const part = clauses.length < size ? `; these are the first ${clauses.length}` : "";
  byId("clause-count").textContent = `${violated} of ${size} violated${kinds}${part}`;
  byId("clauses").classList.toggle("long", own);
  byId("clauses").replaceChildren(...clauses.map(({ text, cost, violated }) =>
    h("li", {}, h(violated ? "mark" : "span", { class: cost ? "soft" : "hard" }, text, cost && ` cost ${rounded(cost)}`))));
}

function forgetComparison() {
  comparing?.abort();
  byId("comparing").textContent = "";
  byId("methods").hidden = byId("figures").hidden = true;
}

async function compare() {
  if (!form.reportValidity()) return;
  forgetComparison();
  comparing = new AbortController();
  const { signal } = comparing;
  byId("compare").textContent = "Stop";
  byId("comparing").textContent = "Running…";
  byId("figures").hidden = false;
  const figures = [...byId("figures").children];
  const charts = frameOf(figures[0]);
  byId("figures").hidden = true;
  try {
    showComparison(await ask("compare", { parameters: parameters(), charts }, signal), figures);
    byId("comparing").textContent = "Each method had the same programs and first states.";
  } catch (error) {
    byId("comparing").textContent = signal.aborted ? "" : error.message;
  }
  comparing = undefined;
  byId("compare").textContent = "Run all trials";
}

function showComparison({ methods, charts = [] }, figures) {
  byId("methods").tBodies[0].replaceChildren(...methods.map(({ name, globalMinima, hamming, microseconds }) => h("tr", {},
    h("th", { scope: "row" }, name),
    h("td", {}, h("span", { class: "figure" }, globalMinima.toFixed(3)), bar(globalMinima)),
    h("td", {}, rounded(hamming)),
    h("td", {}, `${rounded(microseconds)} µs`))));
  charts.forEach((chart, i) => paint(figures[i], chart));
  byId("methods").hidden = false;
  byId("figures").hidden = charts.length === 0;
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", follow);
byId("setup").addEventListener("click", setUp);
byId("step").addEventListener("click", () => {
  setGoing(false);
  owed++;
  advance();
});
byId("go").addEventListener("click", () => {
  setGoing(!going);
  advance();
});
byId("compare").addEventListener("click", () => (comparing ? comparing.abort() : compare()));
addEventListener("viewchange", () => cause && follow()); // the record may have changed
onNewFrame(byId("energy"), advance);
forgetComparison();
