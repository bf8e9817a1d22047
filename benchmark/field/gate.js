// Pi extension that keeps recorded calls harmless. A file tool runs on a file that the benchmark has put in the project.
// Every other call is stopped just before its tool, and answered with its arguments.
import { readdirSync } from "node:fs";

export const REACHED = "Stopped before its tool:";

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  pi.on("tool_call", ({ toolName, input }, { cwd }) => {
    const isOurs = readdirSync(cwd, { recursive: true }).some((path) => path.replaceAll("\\", "/") === input.path);
    if (isOurs && ["read", "grep", "edit", "write"].includes(toolName)) return;
    return { block: true, reason: `${REACHED}\n${JSON.stringify(input)}` };
  });
}
