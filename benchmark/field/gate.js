// Pi extension that keeps recorded calls harmless. A read, a search or an edit of a file that the benchmark has put in
// the project runs. Every other call is stopped just before its tool, and answered with its arguments.
import { readdirSync } from "node:fs";

export const REACHED = "Stopped before its tool:";

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  pi.on("tool_call", ({ toolName, input }, { cwd }) => {
    const isOurs = readdirSync(cwd, { recursive: true }).some((path) => path.replaceAll("\\", "/") === input.path);
    if (isOurs && ["read", "grep", "edit"].includes(toolName)) return;
    return { block: true, reason: `${REACHED}\n${JSON.stringify(input)}` };
  });
}
