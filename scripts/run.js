// Runs one step of a script, and ends the script if the step fails.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DEBUG_BINARY, PACKAGE_ROOT } from "../js/native.js";
import { compile, install } from "./addon.js";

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

/** Builds the code as it is for the processes that this one starts. A release binary stays for the user's own Pi. */
export function buildDebug() {
  install(compile("dev").library, DEBUG_BINARY);
  process.env.PI_DEEPSEEK_DEBUG_BUILD = "1";
}

/**
 * @param {string[]} files paths or globs
 * @param {Record<string, string>} [env]
 */
export const runTests = (files, env = {}) =>
  run(process.execPath, ["--test", "--test-reporter=spec", ...files], { env: { ...process.env, ...env } });

/** Hosts and peers that only some tests need are installed here. */
export const CACHE = join(PACKAGE_ROOT, ".cache");

/**
 * Installs a package apart from the project's own, once.
 * @param {string} name
 * @param {string} version
 * @returns {string} its folder
 */
export function cachedPackage(name, version) {
  const prefix = join(CACHE, `${name.split("/").at(-1)}-${version}`);
  if (!existsSync(join(prefix, "node_modules/.package-lock.json"))) {
    const options = ["--prefix", prefix, "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"];
    run("npm", ["install", ...options, `${name}@${version}`]);
  }
  return join(prefix, "node_modules", name);
}
