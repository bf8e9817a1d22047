// Gathers the layers of settings for the core to resolve.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** @import { Native } from "../native.js" */

/** Pi's own folder, as Pi finds it. */
export const agentDir = () =>
  process.env.PI_CODING_AGENT_DIR?.replace(/^~(?=$|[\\/])/, homedir) || join(homedir(), ".pi", "agent");

export const userSettingsPath = () => join(agentDir(), "settings.json");

/** Pi reports a settings file that it cannot read. @param {string} path */
export function settingsText(path) {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}

export function ourVariables() {
  const names = Object.keys(process.env).filter((name) => name.toUpperCase().startsWith("PI_DEEPSEEK_TOOLS_"));
  return Object.fromEntries(names.map((name) => [name, process.env[name] ?? ""]));
}

/**
 * Pi hands out only the merged settings, and some may come from the user's file alone.
 * @param {Native} native
 * @param {object} piSettings
 */
export function readSettings(native, piSettings) {
  const user = settingsText(userSettingsPath());
  return new native.Settings("pi", { variables: ourVariables(), merged: JSON.stringify(piSettings), user });
}
