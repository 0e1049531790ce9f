// Shapes one kind of part again and again, and returns the milliseconds of each change.
async (kind) => {
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  // Only a result that was asked for after the lab took the change counts.
  const plainFetch = window.fetch;
  let stage;
  window.fetch = async (url, options) => {
    const next = url.endsWith("shape") ? "shaped" : url.endsWith("evaluate") && stage === "shaped" && "evaluated";
    const response = await plainFetch(url, options);
    if (next) stage = response.ok ? next : "refused";
    return response;
  };
  const drawn = () => new Promise((resolve, reject) => {
    const observer = new MutationObserver(() => {
      if (stage === "refused") reject(new Error("the lab refuses a change"));
      if (stage !== "evaluated") return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(resolve));
    });
    observer.observe(document.getElementById("outputs"), { childList: true });
  });

  location.hash = "shape";
  await pause(1000);
  document.querySelector({ corner: "#handled [data-view=terms]", cell: "#handled [data-view=table]", param: "#params" }[kind])?.scrollIntoView();
  await pause(1000);
  const parts = [...document.querySelectorAll({ corner: ".corner", cell: ".cell button", param: "#params [type=range]" }[kind])];
  const times = [];
  for (let move = 0; move < 100 && parts.length > 0; move++) {
    let part = parts[Math.floor(move / 10) % parts.length], event;
    if (kind === "corner") {
      const rises = Number(part.ariaValueMax) - part.ariaValueNow > part.ariaValueNow - part.ariaValueMin;
      event = new KeyboardEvent("keydown", { key: rises ? "ArrowRight" : "ArrowLeft" });
    } else if (kind === "cell") {
      const text = part.ariaLabel.split(": ")[1];
      part.click();
      part = [...document.querySelectorAll(".editor button")].find((choice) => choice.textContent !== text);
      event = new MouseEvent("click");
    } else {
      part.value = Number(part.min) + (part.max - part.min) * ((move + 1) * 0.618 % 1);
      event = new Event("input");
    }
    if (!part) continue;
    await pause(40 + move % 17); // so that changes fall anywhere between two frames
    stage = "";
    const start = performance.now();
    part.dispatchEvent(event);
    await drawn();
    times.push(performance.now() - start);
  }
  window.fetch = plainFetch;
  return times;
}
