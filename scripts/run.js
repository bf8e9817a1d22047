// Runs one step of a script, and ends the script if the step fails.
import { spawnSync } from "node:child_process";
import { PACKAGE_ROOT } from "../js/native.js";

/**
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(command, args, options = {}) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = process.platform === "win32" && command === "npm";
  const { status, error } = spawnSync(command, args, { cwd: PACKAGE_ROOT, stdio: "inherit", shell, ...options });
  if (error) console.error(`Could not run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

export const buildDebug = () => run(process.execPath, ["scripts/build.js", "--debug"]);

/**
 * @param {string[]} files paths or globs
 * @param {Record<string, string>} [env]
 */
export const runTests = (files, env = {}) =>
  run(process.execPath, ["--test", "--test-reporter=spec", ...files], { env: { ...process.env, ...env } });
