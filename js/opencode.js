// OpenCode's entry: the package's `./server` export.
import { homedir } from "node:os";
import { join } from "node:path";
import { HostRepair } from "./host-repair.js";
import { loadNative } from "./native.js";
import { repairCalls } from "./opencode/repair.js";
import { offerWebTools } from "./opencode/web.js";

const logFolder = () => join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode", "log");

/** @type {import("@opencode/plugin").Plugin.Plugin} */
export default {
  id: "pi-deepseek-tools",
  async setup(ctx) {
    // If this throws, OpenCode logs the message and starts without the plugin.
    const native = loadNative();
    const settings = new native.Settings("opencode", { merged: JSON.stringify(ctx.options) });
    const client = new native.WebClient(settings, logFolder());
    if (settings.conversation().repairEnabled) await repairCalls(ctx, new HostRepair(native, settings));
    await offerWebTools(ctx, native, client);
  },
};
