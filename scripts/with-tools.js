// Runs a script with the programs and packages that Pi needs, installing what is missing. It must start on Node 20.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../js/native.js";
import { providePrograms } from "./programs.js";
import { run } from "./run.js";

providePrograms([
  { name: "Node.js 22.19 or newer", command: "node", oldest: "22.19", conda: "nodejs>=22.19,<23" },
  { name: "fd 8.7 or newer", command: "fd", oldest: "8.7", conda: "fd-find>=8.7" },
  { name: "ripgrep (rg)", command: "rg", oldest: "0", conda: "ripgrep" },
]);
// `prepare` would make a release build, which takes minutes. Each script builds what it needs.
if (!existsSync(join(PACKAGE_ROOT, "node_modules/.package-lock.json"))) {
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
}
run("node", process.argv.slice(2));
