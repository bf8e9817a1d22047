// `npm run demo`: plays faulty replies through the real Pi, without the extension and then with it.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PACKAGE_ROOT } from "../js/native.js";
import { buildDebug } from "./run.js";

/** @typedef {{ results: { isError: boolean, text: string }[], files: Record<string, string> }} Outcome */
/** @typedef {{ reset(state: object): Promise<void>, prompt(replies: object[]): Promise<Outcome>, stop(): Promise<void> }} Pi */

/** The tests' driver, which has no types of its own. @type {{ startPi(options: object): Promise<Pi> }} */
const { startPi } = await import(pathToFileURL(join(PACKAGE_ROOT, "__test__/support/pi.js")).href);

/** @type {Record<string, string>} */
const FILES = { "plan.md": "Ship on Friday.\n" };

const CALLS = [
  {
    fault: "A path sent as a Markdown link",
    name: "write",
    arguments: { path: "[notes.md](http://notes.md)", content: "Hi" },
  },
  { fault: "null for a required field", name: "write", arguments: { path: "plan.md", content: null } },
  { fault: "A tool name from another agent", name: "read_file", arguments: { file_path: "plan.md" } },
  { fault: "An option that Pi would ignore", name: "grep", arguments: { pattern: "friday", ignore_case: true } },
  { fault: "Arguments that are not JSON", name: "read", arguments: "{'path': 'plan.md',}" },
];

const COLUMN = Math.min(56, Math.max(24, Math.floor(((process.stdout.columns ?? 100) - 5) / 2)));

/** @param {string} text */
const wrap = (text) => text.match(new RegExp(`\\S.{0,${COLUMN - 1}}(?=\\s|$)|\\S{${COLUMN}}`, "g")) ?? [];

/** What the model was told, and what happened on disk. @param {Outcome} outcome */
function describe({ results: [{ isError, text }], files }) {
  const changed = Object.entries(files).filter(([path, content]) => content !== FILES[path]);
  return [
    ...wrap(`${isError ? "Error" : "Result"}: ${text.split("\n\n")[0]}`),
    ...changed.flatMap(([path, content]) => wrap(`On disk: ${path} now holds ${JSON.stringify(content)}`)),
  ];
}

/** @param {string[]} extensions */
async function play(extensions) {
  const pi = await startPi({ extensions });
  try {
    const outcomes = [];
    for (const call of CALLS) {
      await pi.reset({ files: FILES });
      outcomes.push(describe(await pi.prompt([{ calls: [call] }])));
    }
    return outcomes;
  } finally {
    await pi.stop();
  }
}

/** @param {string[]} left @param {string[]} right */
function printSideBySide(left, right) {
  for (let row = 0; row < Math.max(left.length, right.length); row++) {
    console.log(`  ${(left[row] ?? "").padEnd(COLUMN)} | ${right[row] ?? ""}`.trimEnd());
  }
}

buildDebug();
const [stock, extended] = [await play([]), await play([PACKAGE_ROOT])];

console.log("\nPi is real, and the model is scripted: it runs on this computer and needs no key.");
for (const [index, { fault, name, arguments: args }] of CALLS.entries()) {
  console.log(`\n${fault}: ${name} ${typeof args === "string" ? args : JSON.stringify(args)}`);
  printSideBySide(["WITHOUT THE EXTENSION", ...stock[index]], ["WITH IT", ...extended[index]]);
}

const settings = { defaultProvider: "opencode-go", defaultModel: "deepseek-v4-pro", packages: [PACKAGE_ROOT] };
console.log(`
To use this checkout, make ~/.pi/agent/settings.json hold this, beside any settings you already have:

${JSON.stringify(settings, null, 2)}

Start Pi, or type /reload in a running one. To confirm that it loaded, type /deepseek-tools for its status.
Pi loads the debug build that this demo made, unless "npm run build" has made the faster release build.`);
