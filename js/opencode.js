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
    const client = new native.WebClient("opencode", ctx.options, logFolder());
    if (client.option("repairEnabled")) await repairCalls(ctx, new HostRepair(native, client));
    await offerWebTools(ctx, client);
  },
};
