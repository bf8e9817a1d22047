// `npm run bench [PART...]`: a release build beside the incumbent and stock Pi. `--as-built` skips the build.
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { run } from "../scripts/run.js";
import { accuracy } from "./accuracy.js";
import { calls } from "./calls.js";
import { hooks, startup, wall } from "./conversation.js";
import { growth, memory } from "./growth.js";

const PARTS = { accuracy, hooks, wall, startup, calls, growth, memory };
const { values, positionals } = parseArgs({ allowPositionals: true, options: { "as-built": { type: "boolean" } } });
if (!positionals.every((name) => name in PARTS)) {
  console.error(`The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

if (!values["as-built"]) run(process.execPath, ["scripts/build.js"]);
console.log(`${cpus().length} × ${cpus()[0].model}, ${process.platform}, Node ${process.versions.node}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[name]();
