// Moves the sliders in turn, and returns the milliseconds of each move.
async (view) => {
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  // The page writes the outputs and the pictures in one task. A task that is queued in
  // the next frame runs once that frame has been laid out and painted.
  const drawn = () => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(resolve));
    });
    observer.observe(document.getElementById("outputs"), { childList: true });
  });

  location.hash = view;
  await pause(1000);
  const sliders = document.querySelectorAll("#controls [type=range]");
  const times = [];
  for (let move = 0; move < 100; move++) {
    const slider = sliders[move % sliders.length];
    slider.value = Number(slider.min) + (slider.max - slider.min) * (move * 0.618 % 1);
    const start = performance.now();
    slider.dispatchEvent(new Event("input"));
    await drawn();
    times.push(performance.now() - start);
    await pause(40 + move % 17); // so that moves fall anywhere between two frames
  }
  return times;
}
