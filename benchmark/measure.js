// Timing and reporting shared by the benchmarks.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const at = (path) => fileURLToPath(new URL(path, import.meta.url));

/** A quick run has tiny sizes: it shows that a part works, and its figures mean nothing. */
export const effort = { isQuick: false };
/** @template T @param {T} full @param {T} quick */
export const sized = (full, quick) => (effort.isQuick ? quick : full);

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Pi's own docs and source stand in for prose and for files. */
export function corpus(folder, ending) {
  const root = at(`../node_modules/@earendil-works/pi-coding-agent/${folder}`);
  const names = readdirSync(root).filter((name) => name.endsWith(ending));
  return names.map((name) => readFileSync(join(root, name), "utf8")).join("\n");
}

/** A seeded source of whole numbers, and of passages from a text. */
export function seeded() {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const some = (text, longest) => {
    const start = random(text.length - longest);
    return text.slice(start, start + 20 + random(longest)).toWellFormed();
  };
  return { random, some };
}

/** Microseconds per run of each function: the median of batches that take turns, after a warm-up. */
export function microseconds(functions, { batches = 15, batchMs = 10 } = {}) {
  const batch = (run, count) => {
    const start = performance.now();
    for (let index = 0; index < count; index++) run();
    return (performance.now() - start) / count;
  };
  const timed = Object.entries(functions).map(([name, run]) => {
    let count = 1;
    while (batch(run, count) * count < batchMs) count *= 2;
    return { name, run, count, samples: [] };
  });
  for (let round = 0; round < batches; round++) {
    for (const { run, count, samples } of timed) samples.push(1000 * batch(run, count));
  }
  return Object.fromEntries(timed.map(({ name, samples }) => [name, median(samples)]));
}

export const figure = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 4 });

/** Prints rows as a Markdown table. */
export function printTable(title, head, rows) {
  const line = (cells) => `| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`;
  console.log([`\n## ${title}\n`, line(head), `|---|${"--:|".repeat(head.length - 1)}`, ...rows.map(line)].join("\n"));
}
