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
export const binaryPath = (abiSuffix) =>
  join(PACKAGE_ROOT, `pi-deepseek-tools.${process.platform}-${process.arch}${abiSuffix}.node`);

/** @param {string} path */
const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

/** A process keeps the first binary it loads. @type {{ native: Native, path: string, modified?: number } | undefined} */
let loaded;

/** Whether a build or an update has replaced the binary since it was loaded. */
export const isBinaryStale = () => loaded !== undefined && modifiedAt(loaded.path) !== loaded.modified;

/**
 * @returns {Native}
 * @throws {Error} with a message for the user, when no binary loads
 */
export function loadNative() {
  if (loaded) return loaded.native;
  const present = ABI_SUFFIXES.map(binaryPath).filter((path) => existsSync(path));
  for (const path of present) {
    try {
      loaded = { path, modified: modifiedAt(path), native: createRequire(import.meta.url)(path) };
      return loaded.native;
    } catch {
      // Built for another C library or platform.
    }
  }
  const cause = present.length > 0 ? "does not load on" : "is missing for";
  throw new Error(
    `The native addon ${cause} ${process.platform}-${process.arch}. Run "npm run build" in ${PACKAGE_ROOT} and restart.`,
  );
}
