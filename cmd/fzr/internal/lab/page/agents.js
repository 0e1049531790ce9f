// The neurons of a Hopfield network, on a circle with their synapses across it. A
// great many stand in a grid.

import { svg } from "./dom.js";

const size = 480;
const mostOnCircle = 120;
const mostLabelled = 60;

export class Agents {
  constructor({ names, links }) {
    const { radius, places, labels } = names.length <= mostOnCircle ? circle(names) : grid(names.length);
    this.links = links.map(({ neurons, share }) => {
      const [a, b] = neurons.map((i) => places[i]);
      const bend = (a, b) => 0.25 * (a + b); // towards the centre
      const d = `M${a.x} ${a.y}Q${bend(a.x, b.x)} ${bend(a.y, b.y)} ${b.x} ${b.y}`;
      return { neurons, path: svg("path", { d, class: share > 0 ? "excites" : "inhibits", "stroke-width": 0.5 + 1.7 * Math.abs(share) }) };
    });
    this.neurons = places.map(({ x, y }, i) => svg("g", { class: "neuron", transform: `translate(${x} ${y})` },
      svg("title", {}, names[i]),
      svg("circle", { class: "halo", r: radius + 5 }),
      svg("circle", { class: "body", r: radius }),
      svg("circle", { class: "truth", r: radius })));
    this.element = svg("svg", { viewBox: `${-size / 2} ${-size / 2} ${size} ${size}`, role: "img", class: labels ? "" : "grid" },
      this.links.map(({ path }) => path), this.neurons, labels);
  }

  show({ truths, strained, actor, violated }) {
    this.neurons.forEach((neuron, i) => {
      neuron.classList.toggle("strained", strained[i]);
      neuron.classList.toggle("acting", i === actor);
      neuron.lastChild.style.fillOpacity = truths[i];
    });
    for (const { neurons, path } of this.links) path.classList.toggle("acting", neurons.includes(actor));
    this.element.setAttribute("aria-label", `${truths.length} neurons, which violate ${violated} clauses`);
  }
}

function circle(names) {
  const longest = 18; // characters
  const texts = names.length > mostLabelled ? [] : names.map((name) => (name.length > longest ? `${name.slice(0, longest - 1)}…` : name));
  const reach = size / 2 - 26 - 6 * Math.max(0, ...texts.map((text) => text.length));
  const radius = Math.min(11, 2.4 * reach / names.length);
  const turn = (i) => i / names.length - 0.25;
  const places = names.map((_, i) => ({ x: reach * Math.cos(2 * Math.PI * turn(i)), y: reach * Math.sin(2 * Math.PI * turn(i)) }));
  const labels = texts.map((text, i) => {
    const left = turn(i) >= 0.25;
    const transform = `rotate(${360 * turn(i)}) translate(${reach + radius + 7}) rotate(${left ? 180 : 0})`;
    return svg("text", { transform, "text-anchor": left ? "end" : "start" }, text);
  });
  return { radius, places, labels };
}

function grid(count) {
  const columns = Math.ceil(Math.sqrt(count));
  const pitch = (size - 16) / columns;
  const at = (i) => (i + 0.5 - columns / 2) * pitch;
  return { radius: 0.34 * pitch, places: Array.from({ length: count }, (_, i) => ({ x: at(i % columns), y: at(Math.floor(i / columns)) })) };
}
