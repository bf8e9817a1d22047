// Gathers the layers of settings for the core to resolve.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** @import { Native } from "../native.js" */

/** Pi's own folder, as Pi finds it. */
export const agentDir = () =>
  process.env.PI_CODING_AGENT_DIR?.replace(/^~(?=$|[\\/])/, homedir) || join(homedir(), ".pi", "agent");

export const userSettingsPath = () => join(agentDir(), "settings.json");

/** Pi hands out only the merged settings, and some may come from the user's file alone. */
function userSettings() {
  try {
    return readFileSync(userSettingsPath(), "utf8");
  } catch {
    return undefined;
  }
}

/**
 * @param {Native} native
 * @param {object} piSettings
 */
export function readSettings(native, piSettings) {
  const names = Object.keys(process.env).filter((name) => name.startsWith("PI_DEEPSEEK_TOOLS_"));
  const variables = Object.fromEntries(names.map((name) => [name, process.env[name] ?? ""]));
  return new native.Settings("pi", { variables, merged: JSON.stringify(piSettings), user: userSettings() });
}
