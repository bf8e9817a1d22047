// Finds the programs that a script needs, or installs them from conda-forge into `.tools`.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { PACKAGE_ROOT } from "../js/native.js";
import { run } from "./run.js";

const TOOLS = join(PACKAGE_ROOT, ".tools");

/** @typedef {{ name: string, command: string, oldest: string, conda: string, versionFlag?: string }} Program */

/** The tests of Pi's terminal interface run it under tmux. */
export const TMUX = { name: "tmux", command: "tmux", oldest: "0", conda: "tmux", versionFlag: "-V" };

/** @param {string} command */
const versionOf = (command, flag = "--version") =>
  spawnSync(command, [flag], { encoding: "utf8" }).stdout?.match(/\d+(\.\d+)+/)?.[0];

/** @param {Program} program */
const isMissing = ({ command, oldest, versionFlag }) =>
  (versionOf(command, versionFlag) ?? "").localeCompare(oldest, "en", { numeric: true }) < 0;

/**
 * Leaves every program on this process's PATH, or ends the process saying what to install.
 * @param {Program[]} programs
 */
export function providePrograms(programs) {
  if (!programs.some(isMissing)) return;
  process.env.PATH = `${join(TOOLS, "bin")}${delimiter}${process.env.PATH}`;
  const missing = programs.filter(isMissing);
  if (missing.length === 0) return;
  const names = missing.map(({ name }) => name).join(", ");
  if (!versionOf("micromamba")) {
    console.error(`Install ${names}, and run this again. With micromamba on PATH, that is done for you.`);
    process.exit(1);
  }
  console.error(`Installing ${names} into ${TOOLS}`);
  const verb = existsSync(join(TOOLS, "conda-meta")) ? "install" : "create";
  const options = ["--yes", "--quiet", "--prefix", TOOLS, "--override-channels", "--channel", "conda-forge"];
  run("micromamba", [verb, ...options, ...missing.map(({ conda }) => conda)]);
}
