// Follows the files, and shows the view that the address names.

import { ask, ifSlow } from "./api.js";
import { byId, counted, h, pause, say } from "./dom.js";
import { hasChanges, showDraft } from "./draft.js";
import { showPromises } from "./promises.js";
import { showSimulator } from "./simulator.js";
import { showTraining } from "./training.js";
import { showModel } from "./workbench.js";

const tabs = [...document.querySelectorAll("nav a")];
const viewOf = (tab) => tab.hash.slice(1);

let hasModel = false;

function showView() {
  const open = tabs.filter((tab) => !tab.hidden);
  const current = open.find((tab) => tab.hash === location.hash) ?? (open.length > 1 ? open[0] : undefined);
  for (const tab of tabs) tab.ariaCurrent = tab === current ? "page" : null;
  for (const part of document.querySelectorAll("[data-tabs]")) {
    part.hidden = !current || !part.dataset.tabs.split(" ").includes(viewOf(current));
  }
  document.body.dataset.tab = current ? viewOf(current) : "";
  dispatchEvent(new Event("viewchange"));
}

function showStatus(status) {
  document.title = `${status.file} · fzr lab`;
  byId("file").textContent = byId("file").title = status.file;
  byId("loading").hidden = true;
  showDiagnostics(status);
  showDraft(status.draft);
  if (status.faulty && hasModel) return showTraining(status.model);
  const { model } = status;
  hasModel = Boolean(model);
  const views = model ? { ...showModel(model), promises: showPromises(model.promises), training: showTraining(model), simulator: true } : { simulator: true };
  for (const tab of tabs) tab.hidden = !views[viewOf(tab)];
  showView();
  showSimulator(model ?? {});
}

function showDiagnostics({ faulty, diagnostics, model }) {
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const counts = [errors && counted(errors, "error"), warnings && counted(warnings, "warning")].filter(Boolean).join(", ");
  const cure = model ? "The page shows the last model that was valid." : "The page will show the model once it is mended.";

  const box = byId("diagnostics");
  box.hidden = diagnostics.length === 0;
  box.open = errors > 0 || box.open && !box.classList.contains("error");
  box.classList.toggle("error", errors > 0);
  box.firstElementChild.textContent = faulty ? `${counts}. ${cure}` : counts;
  box.lastElementChild.replaceChildren(...diagnostics.map(diagnostic));
}

// The message may wrap, but not the source line over its marks.
function diagnostic({ text }) {
  const [message, ...rest] = text.split("\n");
  return h("pre", {}, h("span", { class: "message" }, message), rest.map((line) => `\n${line}`));
}

function showState(state, text) {
  byId("status").className = state;
  say(byId("status"), text);
}

addEventListener("hashchange", showView);
byId("status").addEventListener("click", () => scrollTo(0, 0));

for (let known = { version: 0 }; ; await pause(200)) {
  try {
    const status = await ifSlow(ask("model", { version: known.version }), () => showState("busy", "Reading the files…"));
    if (status) showStatus(known = status);
    say(byId("lost"));
    if (known.diagnostics?.some(({ severity }) => severity === "error")) {
      showState("faulty", known.faulty ? "Errors: this is not the present model" : "The data has an error");
    } else if (known.version) {
      showState("valid", hasChanges() ? "Showing the draft" : "Following the file");
    }
  } catch (error) {
    known = { version: 0 }; // so that all is asked again
    byId("loading").hidden = true;
    say(byId("lost"), error.message);
    showState("faulty", "Not connected");
    await pause(1000);
  }
}
