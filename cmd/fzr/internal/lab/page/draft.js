// The lab holds the draft. This sends it changes in their order, and shows what is unsaved.

import { ask } from "./api.js";
import { byId, counted, h, say } from "./dom.js";

const queue = [];
let state = { revision: 0, changes: [] };

// send resolves to the lab's refusal, or to nothing. A change replaces a waiting one of its gesture, which shares its fate.
function send(name, question, gesture) {
  return new Promise((settle) => {
    const replaced = gesture && queue.length > 1 && queue.at(-1).gesture === gesture ? queue.pop() : undefined;
    const resolve = (refusal) => {
      replaced?.resolve(refusal);
      settle(refusal);
    };
    if (queue.push({ name, question, gesture, resolve }) === 1) work();
  });
}

async function work() {
  for (; queue.length > 0; queue.shift()) {
    const { name, question, resolve } = queue[0];
    const refusal = await ask(name, question()).then(showDraft, (error) => error.message);
    say(byId("draft-fault"), refusal);
    dispatchEvent(new CustomEvent("draftchange", { detail: name }));
    resolve(refusal);
  }
}

// A gesture is what one Undo takes back. Other pages must not hit on its number.
export const newGesture = () => 1 + Math.floor(Math.random() * 2 ** 30);

export const shape = (edition, gesture, part, text) => send("shape", () => ({ edition, gesture, part, text }), gesture);

export const hasChanges = () => state.changes.length > 0;

export function showDraft(next) {
  if (next.revision <= state.revision) return;
  state = next;
  const { changes, moreChanges = 0, canUndo, canRedo, conflict } = state;
  byId("draft").classList.toggle("idle", !canUndo && !canRedo);
  byId("draft").classList.toggle("unsaved", hasChanges());
  byId("draft-state").textContent = hasChanges() ? "The page shows your draft." : "The page shows the file.";
  say(byId("draft-conflict"), conflict && `${conflict} has changed on disk, so this draft cannot be saved. Copy what you need from its lines, and discard it.`);
  byId("undo").disabled = !canUndo;
  byId("redo").disabled = !canRedo;
  byId("discard").disabled = !hasChanges();
  byId("save").disabled = !hasChanges() || Boolean(conflict);
  byId("changes").hidden = !hasChanges();
  byId("changes").firstElementChild.textContent = counted(changes.length + moreChanges, "unsaved line");
  byId("changes").lastElementChild.replaceChildren(...changes.map(({ file, line, was, now }) =>
    h("li", {}, h("span", { class: "line" }, `${file}:${line}`), h("pre", {}, h("del", {}, was), "\n", h("ins", {}, now)))));
}

const undo = (steps) => send("undo", () => ({ steps }));

byId("undo").addEventListener("click", () => undo(1));
byId("redo").addEventListener("click", () => undo(-1));
byId("discard").addEventListener("click", () => undo(Number.MAX_SAFE_INTEGER));
byId("save").addEventListener("click", () => send("save", () => ({ revision: state.revision })));

addEventListener("focusout", () => say(byId("draft-fault"))); // it was about what is left

addEventListener("keydown", (event) => {
  const button = { z: event.shiftKey ? "redo" : "undo", y: "redo", s: "save" }[event.key?.toLowerCase()];
  const inText = event.target.matches?.("textarea, input:not([type=range])"); // which has an undo of its own
  if (button && (event.ctrlKey || event.metaKey) && !event.altKey && document.body.dataset.tab === "shape" && (button === "save" || !inText)) {
    event.preventDefault();
    byId(button).click();
  }
});
