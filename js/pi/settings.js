// Gathers the layers of settings for the core to resolve.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** @import { Native } from "../native.js" */

/** Pi's own folder, as Pi finds it. */
export const agentDir = () =>
  process.env.PI_CODING_AGENT_DIR?.replace(/^~(?=$|[\\/])/, homedir) || join(homedir(), ".pi", "agent");

/** Pi hands out only the merged settings, and some may come from the user's file alone. */
function userSection() {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(join(agentDir(), "settings.json")))).deepseekTools ?? null;
  } catch {
    return null;
  }
}

/**
 * @param {Native} native
 * @param {object} piSettings
 */
export function readSettings(native, piSettings) {
  const names = Object.keys(process.env).filter((name) => name.startsWith("PI_DEEPSEEK_TOOLS_"));
  const variables = Object.fromEntries(names.map((name) => [name, process.env[name] ?? ""]));
  const merged = /** @type {{ deepseekTools?: unknown }} */ (piSettings).deepseekTools ?? null;
  return native.resolveSettings(variables, merged, merged && userSection());
}
