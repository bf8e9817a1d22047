// OpenCode's entry: the package's `./server` export.
import { homedir } from "node:os";
import { join } from "node:path";
import { loadNative } from "./native.js";
import { watchCalls } from "./opencode/calls.js";
import { relayReplies } from "./opencode/replies.js";
import { watchRequests } from "./opencode/requests.js";
import { Sessions } from "./opencode/sessions.js";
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
    await offerWebTools(ctx, native, client);
    const sessions = new Sessions(ctx, native, settings, (text) => client.logWarning(text));
    await watchRequests(sessions);
    await relayReplies(sessions);
    await watchCalls(sessions);
  },
};
