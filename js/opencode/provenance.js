// OpenCode merges a project's configuration with the user's before a plugin sees it, so the files are read again.
import { readFile, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const FILE_NAMES = ["opencode.json", "opencode.jsonc"];
/** From a registry, a tarball or git. */
const NAMED = /(^|\/)pi-deepseek-tools(\.git)?($|[@#])/;
const PACKAGE = join(import.meta.dirname, "../..");

/** @param {string} path */
const textOf = (path) => readFile(path, "utf8").catch(() => "");

/** @param {string} folder */
const filesIn = (folder) => FILE_NAMES.map((name) => join(folder, name));

/** @param {string} folder @returns {string[]} */
const withAncestors = (folder) => [folder, ...(dirname(folder) === folder ? [] : withAncestors(dirname(folder)))];

/** @param {string} path @param {string} folder */
const pathFrom = (path, folder) =>
  path.startsWith("file://") ? fileURLToPath(path) : resolve(folder, path.replace(/^~(?=\/)/, homedir()));

/** @param {string} specifier @param {string} folder */
const isThisPackage = async (specifier, folder) =>
  NAMED.test(specifier) || (await realpath(pathFrom(specifier, folder)).catch(() => {})) === (await realpath(PACKAGE));

/**
 * The options of this plugin's entries in a configuration, each as JSON.
 * @param {string} text
 * @param {string} folder
 */
async function ownOptions(text, folder) {
  /** @param {string} part */
  async function filled(part) {
    const [, kind, name] = part.match(/^\{(env|file):(.+)\}$/) ?? [];
    if (!kind) return part;
    const value = kind === "env" ? (process.env[name] ?? "") : (await textOf(pathFrom(name, folder))).trim();
    return JSON.stringify(value).slice(1, -1);
  }
  // As in OpenCode, references are filled in first, since one may stand for a number.
  const whole = (await Promise.all(text.split(/(\{(?:env|file):[^}]+\})/).map(filled))).join("");
  // OpenCode runs plugins in Bun.
  const { plugins = [], plugin = [] } = Reflect.get(globalThis, "Bun").JSONC.parse(whole.trim() || "{}");
  const found = [];
  for (const entry of [...plugins, ...plugin]) {
    const [specifier, options] = Array.isArray(entry) ? entry : [entry.package, entry.options];
    if (options && (await isThisPackage(specifier, folder))) found.push(JSON.stringify(options));
  }
  return found;
}

/**
 * @param {string} directory the project's
 * @returns {Promise<import("../types/native.js").WebProvenance>}
 */
export async function provenance(directory) {
  const { OPENCODE_CONFIG, OPENCODE_CONFIG_CONTENT = "", OPENCODE_CONFIG_DIR, XDG_CONFIG_HOME } = process.env;
  const userFolder = OPENCODE_CONFIG_DIR || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
  const userFiles = [...filesIn(userFolder), ...filesIn(join(homedir(), ".opencode")), OPENCODE_CONFIG ?? []].flat();
  const values = userFiles.map(async (path) => ownOptions(await textOf(path), dirname(path)));
  // OpenCode skips a malformed configuration too.
  const read = await Promise.allSettled([...values, ownOptions(OPENCODE_CONFIG_CONTENT, directory)]);
  const projectFolders = withAncestors(directory).flatMap((folder) => [folder, join(folder, ".opencode")]);
  return {
    userOptions: read.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : [])),
    environment: Object.fromEntries(Object.entries(process.env).map(([name, value]) => [name, value ?? ""])),
    projectFiles: await Promise.all(projectFolders.flatMap(filesIn).map(textOf)),
  };
}
