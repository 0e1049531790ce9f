// The views of one record: each change asks the lab for all that is in sight.

import { ask, ifSlow, latest } from "./api.js";
import { byId, offer, say } from "./dom.js";
import { onChange, record, showInputs, takesInputs } from "./inputs.js";
import { Gallery, paintAll } from "./pictures.js";
import { showExplanation, showOutputs, showRules } from "./results.js";
import { showHandles, showShapeable } from "./shape.js";

let model;
let step = 0; // of the tokens; 0 for the last
let playing;

const refresh = latest(async (signal) => {
  if (!model || !byId("outputs").checkVisibility()) return;
  const panels = Object.values(galleries).flatMap((gallery) => gallery.inSight());
  const handled = galleries.handled.inSight();
  const pictures = panels.map((panel) => ({ ...panel.wish(), step, handles: handled.includes(panel) }));
  const question = { record, pictures, explain: !byId("reasoning").hidden, why: byId("why").value };
  const result = await ifSlow(ask("evaluate", question, signal), () => { byId("working").hidden = false; });
  byId("working").hidden = true;
  say(byId("fault"), result.fault);
  say(byId("notes"), model.outputs || model.queries ? result.notes?.join("\n") : "The model has no output yet. Add one, and save the file.");
  showOutputs(result.outputs ?? []);
  showRules(result, model.rules);
  showExplanation(result.explanation ?? []);
  paintAll(panels, result.pictures);
  for (const panel of handled) showHandles(panel, result.pictures[panels.indexOf(panel)].handles, result.edition);
  for (const part of ["outputs", "survey", "shaping", "reasoning", "rings-card", "parts"]) byId(part).classList.toggle("of-draft", result.draft);
}, (error) => {
  byId("working").hidden = true;
  say(byId("fault"), error.message);
  showOutputs([]);
  say(byId("notes"));
  showRules({ fault: error.message });
  showExplanation([]);
  for (const gallery of Object.values(galleries)) gallery.clear();
});

const galleries = Object.fromEntries(["answers", "terms", "net", "parts", "handled", "followers"].map((id) => [id, new Gallery(byId(id), refresh)]));

// showModel returns the views that have something to show.
export function showModel(next) {
  model = next;
  const { outputs = [], queries = [] } = model;
  const of = (...views) => views.flatMap((view) => model.pictures.filter((picture) => picture.view === view));
  const concluded = new Set(of("output").map(({ variable }) => variable));
  const parts = of("importance", "rules", "relation", "weights", "levels", "tree", "incidence");
  const surfaces = of("surface"); // only two come before the rules
  const weighed = new Set(of("cells").map(({ variable }) => variable));
  const matches = of("match").filter(({ variable }) => !weighed.has(variable));
  const { grids = [], decisions = [] } = Object.groupBy(of("table"), ({ isGrid }) => (isGrid ? "grids" : "decisions"));
  const handled = of("terms", "table");
  galleries.handled.hang(handled);
  galleries.followers.hang(of("trace", "surface"));
  galleries.answers.hang([...of("trace"), ...decisions, ...of("contributions", "effects", "cells"), ...matches, ...of("clusters", "centres"), ...surfaces.slice(0, 2)]);
  galleries.terms.hang([...grids, ...surfaces.slice(2), ...of("output"), ...of("terms").filter(({ variable }) => !concluded.has(variable))]);
  galleries.net.hang(of("rings"));
  galleries.parts.hang(parts);
  byId("rules").hidden = model.rules === 0;
  const bare = !byId("survey").querySelector(".card:not([hidden])");
  byId("survey").dataset.tabs = bare ? "" : "overview";
  const empty = !model.outputs && !takesInputs(model);
  byId("reasoning").dataset.tabs = empty ? "" : bare ? "overview" : "explanation";
  offer(byId("why"), [["", "everything"], ...outputs.map((name) => [name, name]), ...queries.map((name) => [name, `query ${name}`])]);
  byId("net").style.setProperty("--steps", model.steps);
  showStep(0);
  showInputs(model);
  showShapeable(model.shapeable);
  return { overview: true, shape: handled.length + model.shapeable.params.length > 0, explanation: !bare, rings: !empty, structure: parts.length > 0 };
}

function showStep(next) {
  step = next;
  byId("rings-stage").textContent = `Step ${step || model.steps} of ${model.steps}`;
}

function moveTokens(by) {
  showStep(((step || model.steps) - 1 + by + model.steps) % model.steps + 1);
  refresh();
}

function rest() {
  playing = clearInterval(playing);
  byId("rings-play").textContent = "Play";
}

function play() {
  const advance = () => {
    moveTokens(1);
    if (step === model.steps) rest();
  };
  byId("rings-play").textContent = "Pause";
  playing = setInterval(advance, 900);
  advance();
}

byId("rings-play").addEventListener("click", () => (playing ? rest() : play()));
byId("rings-back").addEventListener("click", () => { rest(); moveTokens(-1); });
byId("rings-step").addEventListener("click", () => { rest(); moveTokens(1); });
byId("why").addEventListener("change", refresh);
addEventListener("viewchange", refresh);
addEventListener("draftchange", refresh);
onChange(refresh);
