// Single calls through the library, beside the incumbent's repair and Pi's validation, all in one Pi process.
import { startPi } from "../__test__/support/pi.js";
import { at, printTable } from "./measure.js";
import { ask, extension, INCUMBENT } from "./subjects.js";

export async function calls() {
  const shim = extension(
    "calls.ts",
    `import { validateToolArguments } from "@earendil-works/pi-ai";
    import { repairDeepSeekToolArguments } from ${JSON.stringify(`${INCUMBENT}/extensions/lib/tool-input-repair.ts`)};
    import { timeCalls } from ${JSON.stringify(at("calls-in-pi.js"))};
    export default (pi) => pi.registerCommand("time-calls", {
      handler: async (_, ctx) => ctx.ui.notify(JSON.stringify(timeCalls(pi.getAllTools(), repairDeepSeekToolArguments, validateToolArguments))),
    });`,
  );
  const pi = await startPi({ extensions: [shim] });
  const times = await ask(pi, "time-calls").finally(pi.stop);
  const ratio = (theirs, ours) => (theirs ? `${(theirs / ours).toFixed(2)}x` : "");
  const rows = times.map(({ name, ours, incumbent, pi }) => [
    name,
    ours,
    incumbent,
    ratio(incumbent, ours),
    pi ?? "rejects it",
    ratio(pi, ours),
  ]);
  printTable("One call (µs)", ["", "ours", "incumbent", "÷ ours", "Pi's validation", "÷ ours"], rows);
}
