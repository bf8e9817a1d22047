// Finds and loads the addon that was built for this platform.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {typeof import("./types/native.js")} Native */

export const PACKAGE_ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Asking Node which C library it uses takes milliseconds, so on Linux each build is tried in turn. */
const ABI_SUFFIXES = { linux: ["-gnu", "-musl"], win32: ["-msvc"] }[/** @type {string} */ (process.platform)] ?? [""];

/** @param {string} abiSuffix */
export const binaryPath = (abiSuffix) =>
  join(PACKAGE_ROOT, `pi-deepseek-tools.${process.platform}-${process.arch}${abiSuffix}.node`);

/**
 * @returns {Native}
 * @throws {Error} with a message for the user, when no binary loads
 */
export function loadNative() {
  const present = ABI_SUFFIXES.map(binaryPath).filter((path) => existsSync(path));
  for (const path of present) {
    try {
      return createRequire(import.meta.url)(path);
    } catch {
      // Built for another C library or platform.
    }
  }
  const cause = present.length > 0 ? "does not load on" : "is missing for";
  throw new Error(
    `The native addon ${cause} ${process.platform}-${process.arch}. Run "npm run build" in ${PACKAGE_ROOT} and restart.`,
  );
}
