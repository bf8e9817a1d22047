// Tells the user when Pi is too old for this extension, or is running a binary that has since been replaced.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { isBinaryStale } from "../native.js";

/** The first Pi in which an extension can refuse a call before it is validated. An older one would run the call. */
const OLDEST_PI = "1.3.0";

/** Pi does not tell extensions its version, and importing its package can load a second copy of it. */
function piVersion() {
  const entry = [process.argv[1], process.execPath].find((path) => path && existsSync(path)) ?? "";
  for (let folder = dirname(realpathSync(entry)); folder !== dirname(folder); folder = dirname(folder)) {
    try {
      const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      if (name.endsWith("/pi-coding-agent")) return String(version);
    } catch {
      // Not a package's folder.
    }
  }
}

/** @param {Partial<import("@earendil-works/pi-coding-agent").ExtensionAPI>} pi */
function isTooOld(pi) {
  // These came with Pi 1.8 and 0.99, which settles most cases without reading a file.
  if (pi.appendUsage) return false;
  if (!pi.getSettings) return true;
  return (piVersion() ?? OLDEST_PI).localeCompare(OLDEST_PI, "en", { numeric: true }) < 0;
}

/**
 * @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi
 * @param {import("./runtime.js").Runtime} runtime
 */
export function checkCompatibility(pi, runtime) {
  if (isTooOld(pi)) {
    runtime.dormant = "Pi is too old";
    runtime.notice(`This extension needs Pi ${OLDEST_PI} or newer and stays inactive. Run "pi update".`);
  } else if (isBinaryStale()) {
    runtime.notice("The native addon has changed on disk. Restart Pi to use the new one; /reload cannot load it.");
  }
}
