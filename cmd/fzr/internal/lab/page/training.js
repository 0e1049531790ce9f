// Training runs in the lab, which keeps each epoch. The page plays them at a pace that
// the eye can follow.

import { ask, latest } from "./api.js";
import { byId, h, offer, pause, say } from "./dom.js";
import { frameOf, Gallery, onNewFrame, paint, paintAll } from "./pictures.js";

const form = byId("lesson");
const fail = (error) => say(byId("training-fault"), error.message);

let run; // its id, or 0 for none
let offered; // the methods are those of the present files
let wanted = 0; // the epoch to show
let following = false; // so the epochs play by themselves

export function showTraining(model) {
  if (run === undefined) {
    forget("The error curve appears here, with the terms as they move.");
    resume().catch(fail);
  }
  offered = false;
  offerMethods();
  refresh(); // an edit outdates the run
  return model.learns;
}

// The lab reads all the data to tell which methods suit it, so the page asks only for this view.
const offerMethods = latest(async (signal) => {
  if (offered || !form.checkVisibility()) return;
  showMethods(await ask("methods", {}, signal));
}, (error) => showMethods([], error.message));

function showMethods(methods, refusal) {
  offered = true;
  offer(form.elements.method, methods.map((name) => [name, name || "automatic"]));
  form.elements.method.disabled = byId("train").disabled = methods.length === 0;
  say(byId("training-refusal"), refusal);
}

function forget(words) {
  run = 0;
  paint(byId("curve"), { fault: words });
  gallery.hang([]);
  for (const id of ["summary", "replay", "training-fault", "training-warning"]) byId(id).hidden = true;
  byId("downloads").replaceChildren();
}

const refresh = latest(async (signal) => {
  if (!run) return;
  const panels = gallery.inSight();
  const asked = run;
  const now = await ask("epoch", { run, epoch: wanted, curve: frameOf(byId("curve")), pictures: panels.map((panel) => panel.wish()) }, signal);
  if (asked !== run) return;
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

function show({ epoch, epochs, stage, done, fault, warning, notes = [], files = [], offers, curve }) {
  const reached = done && (epoch === epochs || !following);
  say(byId("training-fault"), fault);
  say(byId("training-warning"), warning);
  byId("stop").disabled = done;
  byId("replay").hidden = epochs === 0;
  byId("epoch").max = epochs;
  if (following) byId("epoch").value = epoch;
  byId("epoch-count").textContent = `${epoch} of ${epochs}`;
  say(byId("training-stage"), done ? "" : `${stage || "reading the records"}…`);

  byId("curve").hidden = done && epochs === 0;
  paint(byId("curve"), curve);
  byId("summary").hidden = Boolean(fault) || !reached;
  byId("summary").querySelector("pre").textContent = notes.join("\n");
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
  forget("Training starts…");
  await attend(await ask("train", { method: form.elements.method.value, epochs: Number(form.elements.epochs.value) }), 0);
}

// resume takes up the lab's latest run, from before this page was loaded.
async function resume() {
  const id = await ask("run", {});
  if (id && !run) await attend(id, Number.MAX_SAFE_INTEGER);
}

async function attend(id, epoch) {
  [run, wanted, following] = [id, epoch, true];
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
addEventListener("viewchange", offerMethods);
