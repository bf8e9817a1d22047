// One measurement, in a process of its own so that the peak memory is its own: `growth-job.js WORKLOAD INTERFACE SCALE`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeFiles } from "../__test__/support/sandbox.js";
import { INTERFACES } from "./interfaces.js";
import { median } from "./measure.js";
import { WORKLOADS } from "./workloads.js";

const ENOUGH_MS = 150;

const [name, through, scale] = process.argv.slice(2);
const cwd = mkdtempSync(join(tmpdir(), "pi-deepseek-tools-growth-"));
try {
  const workload = WORKLOADS[name](Number(scale));
  writeFiles(cwd, workload.files ?? {});
  const run = INTERFACES[through](workload, cwd);
  const samples = [];
  let isDone;
  for (const began = performance.now(); run && (samples.length < 2 || performance.now() - began < ENOUGH_MS); ) {
    const start = performance.now();
    isDone = await run();
    samples.push(performance.now() - start);
  }
  // The first run also compiles schemas and patterns.
  const result = run && {
    ms: median(samples.slice(1)),
    megabytes: process.resourceUsage().maxRSS / 1e3,
    isDone: isDone(),
  };
  console.log(JSON.stringify(result ?? null));
} finally {
  rmSync(cwd, { recursive: true });
}
