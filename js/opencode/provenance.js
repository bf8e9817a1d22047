// OpenCode merges a project's configuration with the user's before a plugin sees it, so the files are read again.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

const FILE_NAMES = ["opencode.json", "opencode.jsonc"];

/** @param {string} path */
const textOf = (path) => readFile(path, "utf8").catch(() => "");

/** @param {string} folder */
const filesIn = (folder) => FILE_NAMES.map((name) => join(folder, name));

/** @param {string} folder @returns {string[]} */
const withAncestors = (folder) => [folder, ...(dirname(folder) === folder ? [] : withAncestors(dirname(folder)))];

/** @param {unknown} value @returns {string[]} */
const stringsIn = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn));

/**
 * The strings among a configuration's plugin entries, with their references filled in.
 * @param {string} text
 * @param {string} folder
 */
async function pluginValues(text, folder) {
  /** @param {string} part */
  async function filled(part) {
    const [, kind, name] = part.match(/^\{(env|file):(.+)\}$/) ?? [];
    if (!kind) return part;
    if (kind === "env") return process.env[name] ?? "";
    return (await textOf(resolve(folder, name.replace(/^~(?=\/)/, homedir())))).trim();
  }
  // OpenCode runs plugins in Bun.
  const { plugins, plugin } = Reflect.get(globalThis, "Bun").JSONC.parse(text.trim() || "{}");
  const values = stringsIn([plugins, plugin]).map((value) => value.split(/(\{(?:env|file):[^}]+\})/));
  return Promise.all(values.map(async (parts) => (await Promise.all(parts.map(filled))).join("")));
}

/**
 * @param {string} directory the project's
 * @returns {Promise<import("../types/native.js").WebProvenance>}
 */
export async function provenance(directory) {
  const { OPENCODE_CONFIG, OPENCODE_CONFIG_CONTENT = "", OPENCODE_CONFIG_DIR, XDG_CONFIG_HOME } = process.env;
  const userFolder = OPENCODE_CONFIG_DIR || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
  const userFiles = [...filesIn(userFolder), ...filesIn(join(homedir(), ".opencode")), OPENCODE_CONFIG ?? []].flat();
  const values = userFiles.map(async (path) => pluginValues(await textOf(path), dirname(path)));
  // OpenCode skips a malformed configuration too.
  const read = await Promise.allSettled([...values, pluginValues(OPENCODE_CONFIG_CONTENT, directory)]);
  const projectFolders = withAncestors(directory).flatMap((folder) => [folder, join(folder, ".opencode")]);
  return {
    userValues: read.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : [])),
    environment: Object.fromEntries(Object.entries(process.env).map(([name, value]) => [name, value ?? ""])),
    projectFiles: await Promise.all(projectFolders.flatMap(filesIn).map(textOf)),
  };
}
