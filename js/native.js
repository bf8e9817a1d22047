// Finds and loads the addon that was built for this platform.
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {typeof import("./types/native.js")} Native */

export const PACKAGE_ROOT = dirname(dirname(fileURLToPath(import.meta.url)));

/** Asking Node which C library it uses takes milliseconds, so on Linux each build is tried in turn. */
const ABI_SUFFIXES = { linux: ["-gnu", "-musl"], win32: ["-msvc"] }[/** @type {string} */ (process.platform)] ?? [""];

/** @param {string} abiSuffix */
export const releaseBinary = (abiSuffix) =>
  join(PACKAGE_ROOT, `pi-deepseek-tools.${process.platform}-${process.arch}${abiSuffix}.node`);

/** What the tests and the demo build. It is never packed. */
export const DEBUG_BINARY = join(PACKAGE_ROOT, "pi-deepseek-tools.debug.node");

/** In order of preference. The tests set the variable, so that an older release build cannot stand in for their code. */
const BINARIES = [...(process.env.PI_DEEPSEEK_DEBUG_BUILD ? [] : ABI_SUFFIXES.map(releaseBinary)), DEBUG_BINARY];

/** Changes when this binary does, or one that is preferred to it. @param {string} path */
const stampOf = (path) =>
  BINARIES.slice(0, BINARIES.indexOf(path) + 1)
    .map((binary) => statSync(binary, { throwIfNoEntry: false })?.mtimeMs)
    .join();

/** A process keeps the first binary it loads. @type {{ native: Native, path: string, stamp: string } | undefined} */
let loaded;

/** Whether a build or an update has replaced the binary since it was loaded. */
export const isBinaryStale = () => loaded !== undefined && stampOf(loaded.path) !== loaded.stamp;

/**
 * @returns {Native}
 * @throws {Error} with a message for the user, when no binary loads
 */
export function loadNative() {
  if (loaded) return loaded.native;
  const reasons = [];
  for (const path of BINARIES.filter((binary) => existsSync(binary))) {
    try {
      loaded = { path, stamp: stampOf(path), native: createRequire(import.meta.url)(path) };
      return loaded.native;
    } catch (error) {
      reasons.push(/** @type {Error} */ (error).message.replace(/\s+/g, " "));
    }
  }
  const platform = `${process.platform}-${process.arch}`;
  const cause =
    reasons.length > 0 ? `does not load on ${platform} (${reasons.join("; ")})` : `is missing for ${platform}`;
  throw new Error(`The native addon ${cause}. Run "npm run build" in ${PACKAGE_ROOT} and restart.`);
}
