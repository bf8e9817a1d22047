// Whether memory stays flat in long use.
import { execFileSync } from "node:child_process";
import { call } from "../__test__/support/model.js";
import { startPi } from "../__test__/support/pi.js";
import { PACKAGE } from "../__test__/support/sandbox.js";
import { at, figure, printTable, sized } from "./measure.js";
import { ask, extension } from "./subjects.js";

/** @param {string[]} extensions @param {number} times */
async function reloads(extensions, times) {
  const probe = extension(
    "memory.js",
    `export default (pi) => pi.registerCommand("memory", {
      handler: async (_, ctx) => { gc(); await new Promise(setImmediate); gc(); ctx.ui.notify(String(process.memoryUsage.rss() / 1e6)); },
    });`,
  );
  const pi = await startPi({ extensions: [...extensions, probe], env: { NODE_OPTIONS: "--expose-gc" } });
  const sizes = [];
  for (let count = 1; count <= times; count++) {
    await pi.reload();
    await pi.prompt([call("ls", { path: ".", limit: "5" })]);
    if ([times / 10, times / 2, times].includes(count)) sizes.push(await ask(pi, "memory"));
  }
  await pi.stop();
  return sizes;
}

export async function memory() {
  const [turns, times] = [sized(100_000, 100), sized(100, 10)];
  const job = (through) =>
    JSON.parse(execFileSync(process.execPath, ["--expose-gc", at("memory-job.js"), through, String(turns)]));
  printTable(
    "Resident memory (MB)",
    ["", "after 10%", "after 50%", "at the end"],
    [
      [`${figure(turns)} repairs through the library`, ...job("library")],
      [`${figure(turns)} repaired turns of one conversation`, ...job("conversation")],
      [`${times} reloads of Pi, with a repair after each`, ...(await reloads([PACKAGE], times))],
      ["the same without the extension", ...(await reloads([], times))],
    ],
  );
}
