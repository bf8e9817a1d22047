// How time and memory grow with the input, and whether memory stays flat in long use.
import { execFileSync } from "node:child_process";
import { call } from "../__test__/support/model.js";
import { startPi } from "../__test__/support/pi.js";
import { PACKAGE } from "../__test__/support/sandbox.js";
import { benchmarkAudit } from "./audit.js";
import { at, figure, printTable } from "./measure.js";
import { ask, extension } from "./subjects.js";

const SCALES = [1, 10, 100];
const JOBS = ["markup", "broken JSON", "anchoring", "shell parsing"];

/** Each job has a process of its own, so that its peak memory is its own. */
const job = (...args) => JSON.parse(execFileSync(process.execPath, ["--expose-gc", at("growth-job.js"), ...args]));

export function growth() {
  const cell = (ms, megabytes) => `${figure(ms)} ms, ${Math.round(megabytes)} MB`;
  const rows = JOBS.map((name) => {
    const runs = SCALES.map((scale) => job(name, String(scale)));
    return [`${name} (${figure(runs[0].bytes / 1e3)} KB)`, ...runs.map(({ ms, megabytes }) => cell(ms, megabytes))];
  });
  const audits = SCALES.map((scale) => benchmarkAudit({ megabytes: 10 * scale }));
  rows.push(["audit (10 MB)", ...audits.map(({ audit }) => cell(audit.seconds * 1e3, audit.peakMegabytes))]);
  printTable("Growth: time, and the process's peak memory", ["", ...SCALES.map((scale) => `${scale}x`)], rows);

  const { audit, node, ratio } = audits.at(-1);
  const row = (name, { seconds, cpuSeconds, peakMegabytes }) => [name, seconds, cpuSeconds, peakMegabytes];
  printTable(
    "The audit on 1 GB",
    ["", "s", "CPU s", "peak MB"],
    [row("audit", audit), row("Node, JSON.parse only", node), ["Node ÷ audit", `${ratio.toFixed(1)}x`, "", ""]],
  );
}

export async function memory() {
  const probe = extension(
    "memory.js",
    `export default (pi) => pi.registerCommand("memory", {
      handler: async (_, ctx) => { gc(); await new Promise(setImmediate); gc(); ctx.ui.notify(String(process.memoryUsage.rss() / 1e6)); },
    });`,
  );
  async function reloads(extensions) {
    const pi = await startPi({ extensions: [...extensions, probe], env: { NODE_OPTIONS: "--expose-gc" } });
    const sizes = [];
    for (let count = 1; count <= 100; count++) {
      await pi.reload();
      await pi.prompt([call("ls", { path: ".", limit: "5" })]);
      if ([10, 50, 100].includes(count)) sizes.push(await ask(pi, "memory"));
    }
    await pi.stop();
    return sizes;
  }
  printTable(
    "Resident memory (MB)",
    ["", "after 10%", "after 50%", "at the end"],
    [
      ["100,000 repairs through the library", ...job("calls")],
      ["100 reloads of Pi, with a repair after each", ...(await reloads([PACKAGE]))],
      ["the same without the extension", ...(await reloads([]))],
    ],
  );
}
