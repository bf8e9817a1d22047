// The extensions that are compared, and a way to run code of ours inside Pi beside them.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE } from "../__test__/support/sandbox.js";
import { CACHE, cachedPackage } from "../scripts/run.js";
import { at } from "./measure.js";

export const INCUMBENT = cachedPackage("@bacnh85/pi-deepseek-tools", "0.13.1");
const ENTRIES = { ours: join(PACKAGE, "index.js"), incumbent: join(INCUMBENT, "extensions/index.ts") };
export const SUBJECTS = {
  "stock Pi": { extensions: [] },
  incumbent: { extensions: [INCUMBENT], env: { PI_DEEPSEEK_TOOLS_SUPERPOWER_MODE: "0" } },
  ours: { extensions: [PACKAGE] },
};

/** Writes an extension. Only Pi's loader can import the incumbent's TypeScript and the packages that Pi lends it. */
export function extension(fileName, source) {
  const folder = join(CACHE, "benchmark");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, fileName), source);
  return join(folder, fileName);
}

/** A subject with a clock around its hooks, which `/hook-times` reads. @param {keyof typeof ENTRIES} name */
export function clockedExtension(name) {
  const [timed, entry] = [at("timed.js"), ENTRIES[name]].map((path) => JSON.stringify(path));
  return extension(`${name}.ts`, `import timed from ${timed}; import it from ${entry}; export default timed(it);`);
}

/** @param {Record<string, { ms: number }>} times by hook */
export const totalTime = (times) => Object.values(times).reduce((total, { ms }) => total + ms, 0);

/** Runs a command of such an extension, which answers with a notice that holds JSON. */
export async function ask(pi, command) {
  await pi.prompt([], `/${command}`);
  return JSON.parse(pi.notices.at(-1));
}
