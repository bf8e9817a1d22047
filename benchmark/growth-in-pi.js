// The same workloads in real Pi: the time inside our hooks, from a cold start.
import { join } from "node:path";
import { startPi } from "../__test__/support/pi.js";
import { createSandbox, writeFiles } from "../__test__/support/sandbox.js";
import { scales, timeOf, titleOf } from "./growth.js";
import { printTable } from "./measure.js";
import { savedConversation } from "./saved.js";
import { ask, clockedExtension, totalTime } from "./subjects.js";
import { WORKLOADS } from "./workloads.js";

/** @param {import("./workloads.js").Workload} workload */
async function inPi({ files, history, turns, isDone }) {
  const dryRun = turns.every(({ output }) => !output);
  const sandbox = await createSandbox({ extensions: [clockedExtension("ours")], files, dryRun });
  if (history) writeFiles(sandbox.root, { "saved.jsonl": savedConversation(history, sandbox.cwd) });
  const resume = history && { persist: true, args: ["--session", join(sandbox.root, "saved.jsonl")] };
  const pi = await startPi({ sandbox, ...resume });
  try {
    const { messages, results } = await pi.prompt(turns);
    const blocks = messages.filter(({ role }) => role === "assistant").flatMap(({ content }) => content);
    const calls = blocks.filter(({ type, argumentsError }) => type === "toolCall" && !argumentsError);
    return { ms: totalTime(await ask(pi, "hook-times")), isDone: isDone(calls, results[0]?.text ?? "") };
  } finally {
    await pi.stop();
    sandbox.remove();
  }
}

export async function growthInPi() {
  const rows = [];
  for (const [name, make] of Object.entries(WORKLOADS)) {
    rows.push([titleOf(name)]);
    for (const scale of scales()) rows.at(-1).push(timeOf(await inPi(make(scale))));
  }
  printTable("Time inside our hooks in real Pi (ms)", ["", ...scales().map((scale) => `${scale}x`)], rows);
}
