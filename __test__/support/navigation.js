// Shared by the tests of guidance and strict mode.
import { fileURLToPath } from "node:url";
import { call } from "./model.js";

export const STRICT = { PI_DEEPSEEK_TOOLS_STRICT_SERENA: "1" };
export const APP = "class Greeter:\n    def greet(self, name):\n        return 'hi ' + name  # TODO\n";
export const READ_APP = call("read", { path: "src/app.py" });

export const guidanceIn = (request) => request.messages[0].content.match(/<tool_selection>.*<\/tool_selection>/s)?.[0];

export const isBlock = ({ isError, text }) => isError && text.startsWith("Blocked by strict mode:");

/** The calls that a block's text names, as replies. */
export function suggestedIn(text) {
  const calls = text.split("\n")[0].split(" Call ")[1].split(", then ");
  return calls.map((written) => written.match(/^([\w-]+)\((.*)\)$/)).map(([, name, args]) => call(name, args));
}

/** A reply that does what the last tool result suggests. */
export const followBlock = (request) => suggestedIn(request.messages.at(-1).content)[0];

/** An `mcp.json` entry for a server that offers `tools` after `delay` ms. */
export const standInServer = (tools, { delay = 0, ...more } = {}) => ({
  command: process.execPath,
  args: [fileURLToPath(new URL("slow-mcp-server.js", import.meta.url)), String(delay), ...tools],
  ...more,
});
