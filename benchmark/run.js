// `npm run bench [PART...]`: a release build beside the incumbent and stock Pi. `npm run bench field PATH...` measures
// on recorded conversations. After `--`: `--as-built` skips the build, `--quick` only shows that the parts run, and
// `--every-model` takes in recordings of models other than DeepSeek's.
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { run } from "../scripts/run.js";
import { accuracy } from "./accuracy.js";
import { audit } from "./audit.js";
import { calls } from "./calls.js";
import { hooks, startup, wall } from "./conversation.js";
import { growth } from "./growth.js";
import { growthInPi } from "./growth-in-pi.js";
import { effort } from "./measure.js";
import { memory } from "./memory.js";
import { SUBJECTS } from "./subjects.js";

const PARTS = { accuracy, hooks, wall, startup, calls, growth, "growth-in-pi": growthInPi, audit, memory };
const flag = { type: "boolean" };
const options = { "as-built": flag, quick: flag, "every-model": flag };
const { values, positionals } = parseArgs({ allowPositionals: true, options });

/** @param {string} message */
function fail(message) {
  console.error(message);
  process.exit(2);
}

// npm runs a script in the package's folder, and says where it was called.
const paths =
  positionals[0] === "field" && positionals.slice(1).map((path) => resolve(process.env.INIT_CWD ?? "", path));
if (paths ? paths.length === 0 : !positionals.every((name) => Object.hasOwn(PARTS, name))) {
  fail(`Give any of ${Object.keys(PARTS).join(", ")}, or field with the files or folders of recorded conversations.`);
}
for (const path of paths || []) if (!existsSync(path)) fail(`${path} does not exist.`);

effort.isQuick = values.quick === true;
if (!values["as-built"]) run(process.execPath, ["scripts/build.js"]);
console.log(`${cpus().length} × ${cpus()[0].model}, ${process.platform}, Node ${process.versions.node}`);
if (paths) await (await import("./field/index.js")).field(paths, SUBJECTS, values["every-model"]);
else for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[name]();
