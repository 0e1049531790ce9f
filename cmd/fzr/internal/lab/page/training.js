// Training runs in the lab, which keeps each epoch. The page plays them at a pace that
// the eye can follow.

import { ask, latest } from "./api.js";
import { byId, h, offer, pause, say } from "./dom.js";
import { frameOf, Gallery, onNewFrame, paint, paintAll } from "./pictures.js";

const form = byId("lesson");
const fail = (error) => say(byId("training-fault"), error.message);

let model, run;
let wanted = 0; // the epoch to show
let following = false; // so the epochs play by themselves

export function showTraining(next) {
  model = next;
  offer(form.elements.method, [["", "what works best"], ...(model.methods ?? []).filter((name) => name !== "auto").map((name) => [name, name])]);
  byId("lesson-data").textContent = model.hasData
    ? "Fits a copy of the model to the data file. Your own file stays as it is."
    : "Training needs records. Start the lab with them: fzr lab MODEL DATA";
  byId("train").disabled = !model.hasData;
  if (!run) {
    paint(byId("curve"), { fault: "The error curve appears here, with the terms as they move." });
    byId("summary").hidden = true;
  }
  refresh(); // an edit outdates the run
  return model.learns;
}

const refresh = latest(async (signal) => {
  if (!run) return;
  const panels = gallery.inSight();
  const now = await ask("epoch", { run, epoch: wanted, curve: frameOf(byId("curve")), pictures: panels.map((panel) => panel.wish()) }, signal);
  show(now);
  paintAll(panels, now.pictures);
  if (now.done && now.epoch === now.epochs) following = false;
  if (following || !now.done) {
    await pause(100);
    if (following) wanted = Math.min(now.epoch + Math.ceil(now.epochs / 40), now.epochs);
    refresh();
  }
}, fail);

const gallery = new Gallery(byId("learned"), refresh);

function show({ epoch, epochs, stage, done, fault, notes = [], files = [], offers, curve }) {
  const reached = done && (epoch === epochs || !following);
  say(byId("training-fault"), fault);
  byId("stop").disabled = done;
  byId("replay").hidden = epochs === 0;
  byId("epoch").max = epochs;
  if (following) byId("epoch").value = epoch;
  byId("epoch-count").textContent = `${epoch} of ${epochs}`;
  say(byId("training-stage"), done ? "" : `${stage || "reading the records"}…`);

  byId("curve").hidden = done && epochs === 0;
  paint(byId("curve"), curve);
  byId("summary").hidden = Boolean(fault);
  byId("summary").querySelector("pre").textContent = reached ? notes.join("\n") : "";
  gallery.hang(offers.filter(({ view }) => ["terms", "levels", "tree", "clusters", "centres"].includes(view)));
  if (byId("downloads").childElementCount !== files.length) {
    byId("downloads").replaceChildren(...files.map((name) => h("button", { type: "button", click: () => download(name).catch(fail) }, `Download ${name}`)));
  }
}

async function download(name) {
  const bytes = Uint8Array.from(atob(await ask("trained", { run, name })), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes]));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

async function start() {
  run = undefined;
  run = await ask("train", { method: form.elements.method.value, epochs: Number(form.elements.epochs.value) });
  wanted = 0;
  following = true;
  byId("downloads").replaceChildren();
  refresh();
  await ask("attend", { run });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  start().catch(fail);
});
byId("stop").addEventListener("click", () => ask("stop", { run }).catch(fail));
byId("epoch").addEventListener("input", (event) => {
  wanted = event.target.valueAsNumber;
  following = false;
  refresh();
});
onNewFrame(byId("curve"), refresh);
