// Runs a script with the programs and packages that Pi needs, installing what is missing. It must start on Node 20.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { PACKAGE_ROOT } from "../js/native.js";
import { run } from "./run.js";

const TOOLS = join(PACKAGE_ROOT, ".tools");

const PROGRAMS = [
  { name: "Node.js 22.19 or newer", command: "node", oldest: "22.19", conda: "nodejs>=22.19,<23" },
  { name: "fd 8.7 or newer", command: "fd", oldest: "8.7", conda: "fd-find>=8.7" },
  { name: "ripgrep (rg)", command: "rg", oldest: "0", conda: "ripgrep" },
];

/** @param {string} command */
const versionOf = (command) =>
  spawnSync(command, ["--version"], { encoding: "utf8" }).stdout?.match(/\d+(\.\d+)+/)?.[0];

const missingPrograms = () =>
  PROGRAMS.filter(
    ({ command, oldest }) => (versionOf(command) ?? "").localeCompare(oldest, "en", { numeric: true }) < 0,
  );

function providePrograms() {
  if (missingPrograms().length === 0) return;
  process.env.PATH = `${join(TOOLS, "bin")}${delimiter}${process.env.PATH}`;
  const missing = missingPrograms();
  if (missing.length === 0) return;
  const names = missing.map(({ name }) => name).join(", ");
  if (!versionOf("micromamba")) {
    console.error(`Install ${names}, and run this again. With micromamba on PATH, they are installed for you.`);
    process.exit(1);
  }
  console.error(`Installing ${names} into ${TOOLS}`);
  const verb = existsSync(join(TOOLS, "conda-meta")) ? "install" : "create";
  const options = ["--yes", "--quiet", "--prefix", TOOLS, "--override-channels", "--channel", "conda-forge"];
  run("micromamba", [verb, ...options, ...missing.map(({ conda }) => conda)]);
}

providePrograms();
// `prepare` would make a release build, which takes minutes. Each script builds what it needs.
if (!existsSync(join(PACKAGE_ROOT, "node_modules/.package-lock.json"))) {
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
}
run("node", process.argv.slice(2));
