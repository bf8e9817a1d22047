// DeepSeek Harness's entry, reached through the package's root.
import { homedir } from "node:os";
import { join } from "node:path";
import { followConversations } from "./dsh/hooks.js";
import { offerWebTools } from "./dsh/web.js";
import { loadNative } from "./native.js";

export const name = "pi-deepseek-tools";
export const inject = ["tools"];

const logFolder = () => join(process.env.DSH_HOME || join(homedir(), ".dsh"), "logs");

/** DSH's own logger prints nothing unless an exporter is mounted. @param {string} text */
const notice = (text) => void process.stderr.write(`${name}: ${text}\n`);

/**
 * @param {import("@deepseek-ai/cordis").Context} ctx
 * @param {unknown} [config]
 */
export function apply(ctx, config) {
  let native;
  try {
    native = loadNative();
  } catch (error) {
    return notice(/** @type {Error} */ (error).message);
  }
  const options = JSON.stringify(config);
  const settings = new native.Settings("dsh", { merged: options, user: options });
  const client = new native.WebClient(settings, logFolder());
  for (const text of client.notices()) notice(text);
  followConversations(ctx, native, settings, notice);
  offerWebTools(ctx, client, notice);
}
