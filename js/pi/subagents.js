// pi-subagents starts its foreground children without the user's extensions, unless a setting lists them.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { resolve, sep } from "node:path";
import { PACKAGE_ROOT } from "../native.js";

/**
 * @import { ExtensionAPI } from "@earendil-works/pi-coding-agent"
 * @import { StatusRow } from "../types/native.js"
 */

/** @param {unknown} source a path, or a package as `pi install` takes it @param {string} cwd */
function isThisExtension(source, cwd) {
  if (typeof source !== "string") return false;
  if (/^(npm:|git:|https:|ssh:)/.test(source.trim())) return source.includes("pi-deepseek-tools");
  const path = resolve(cwd, source.trim().replace(/^~(?=$|[\\/])/, homedir));
  return existsSync(path) && (realpathSync(path) + sep).startsWith(realpathSync(PACKAGE_ROOT) + sep);
}

/** @param {ExtensionAPI} pi @param {string} cwd @returns {StatusRow[]} */
export function subagentRows(pi, cwd) {
  if (!pi.getAllTools().some(({ sourceInfo }) => /[\\/]pi-subagents[\\/]/.test(sourceInfo.path))) return [];
  const { subagents } = /** @type {{ subagents?: Record<string, unknown> }} */ (pi.getSettings());
  const listed = [subagents?.defaultSubagentOnlyExtensions, subagents?.defaultExtensions].flat();
  if (listed.some((source) => isThisExtension(source, cwd))) return [];
  const value = `not repaired: add ${PACKAGE_ROOT} to subagents.defaultSubagentOnlyExtensions in settings.json`;
  return [{ label: "Subagents", value }];
}
