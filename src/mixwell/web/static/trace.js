// The log-likelihood of the best reading, against time.

import { byId } from "./dom.js";

/** `points` have seconds, steps, log_likelihood and the `hypothesis` under which that was reckoned. */
export function drawTrace(points, seconds) {
  const figure = byId("trace");
  figure.hidden = !points.length;
  if (!points.length) return;
  const values = points.map((point) => point.log_likelihood);
  const [low, high] = [Math.floor(Math.min(...values) - 0.5), Math.ceil(Math.max(...values) + 0.5)];
  const x = (time) => ((1000 * time) / Math.max(seconds, points.at(-1).seconds)).toFixed(1);
  const y = (value) => (5 + (90 * (high - value)) / (high - low)).toFixed(1);
  // Log-likelihoods under different hypotheses are not comparable, so the line breaks between them.
  const strokes = points.map((point, index) => {
    const [start, height] = [x(point.seconds), y(point.log_likelihood)];
    const joined = points[index - 1]?.hypothesis === point.hypothesis;
    return `${joined ? "L" : "M"}${start},${height}H${x(points[index + 1]?.seconds ?? seconds)}`;
  });
  figure.querySelector("path").setAttribute("d", strokes.join(""));
  byId("trace-high").textContent = high.toLocaleString("en");
  byId("trace-low").textContent = low.toLocaleString("en");
  const [latest, steps] = [values.at(-1), points.at(-1).steps].map((value) => Math.round(value).toLocaleString("en"));
  const broken = strokes.slice(1).some((stroke) => stroke.startsWith("M"));
  figure.querySelector("figcaption").textContent =
    `Log-likelihood ${latest} after ${seconds.toFixed(1)} s and ${steps} steps.` +
    (broken ? " At a break, another kind, language or form took the lead." : "");
}
