// What a user sees when the native addon is missing, is for another platform, or is replaced under a running Pi.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";
import { DEBUG_BINARY, releaseBinary } from "../js/native.js";
import { call } from "./support/model.js";
import { guidanceIn } from "./support/navigation.js";
import { piFor, printPi } from "./support/pi.js";
import { PACKAGE } from "./support/sandbox.js";

const RELEASE = basename(releaseBinary({ linux: "-gnu", win32: "-msvc" }[process.platform] ?? ""));
const DEBUG = basename(DEBUG_BINARY);
const BUILT = [DEBUG, RELEASE].map((name) => join(PACKAGE, name)).find(fs.existsSync);
const AS_A_USER = { PI_DEEPSEEK_DEBUG_BUILD: "" };
const PLATFORM = `${process.platform}-${process.arch}`;

function copyWithoutBinary(t) {
  const copy = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "pi-deepseek-tools-copy-")));
  t.after(() => fs.rmSync(copy, { recursive: true }));
  for (const name of ["package.json", "index.js", "js"])
    fs.cpSync(join(PACKAGE, name), join(copy, name), { recursive: true });
  return copy;
}

function putBinary(copy, name) {
  fs.copyFileSync(BUILT, join(copy, "next"));
  fs.renameSync(join(copy, "next"), join(copy, name));
}

/** What the system's loader says of a file. */
function loadError(path) {
  try {
    process.dlopen({ exports: {} }, path);
  } catch (error) {
    return error.message.replace(/\s+/g, " ");
  }
}

for (const [title, name, cause] of [
  ["no binary", "README", () => `is missing for ${PLATFORM}`],
  ["only another platform's binary", "pi-deepseek-tools.aix-ppc64.node", () => `is missing for ${PLATFORM}`],
  ["a binary that does not load", RELEASE, (path) => `does not load on ${PLATFORM} (${loadError(path)})`],
]) {
  test(`with ${title}, Pi works and one notice gives the cause and the command to run`, async (t) => {
    const copy = copyWithoutBinary(t);
    fs.writeFileSync(join(copy, name), "MZ".padEnd(4096, "\0"));
    const replies = [call("write", { path: "a.txt", content: "written" })];
    const { stdout, stderr, code, files } = await printPi({ extensions: [copy], replies, env: AS_A_USER });
    assert.deepEqual({ stdout, code, files }, { stdout: "Done.\n", code: 0, files: { "a.txt": "written" } });
    const notice = `The native addon ${cause(join(copy, name))}. Run "npm run build" in ${copy} and restart.`;
    assert.equal(stderr, `pi-deepseek-tools: ${notice}\n`);
  });
}

test("a test never loads a release binary", async (t) => {
  const copy = copyWithoutBinary(t);
  putBinary(copy, RELEASE);
  const { stderr } = await printPi({ extensions: [copy], env: { PI_DEEPSEEK_DEBUG_BUILD: "1" } });
  assert.match(stderr, /The native addon is missing/);
});

/** Starts Pi before there is a binary. */
async function reloading(t, copy) {
  const pi = await piFor(t, { extensions: [copy], env: AS_A_USER });
  return async () => {
    pi.notices.length = 0;
    await pi.reload();
    assert.ok(guidanceIn((await pi.prompt([])).requests[0]));
    return pi.notices.join("\n");
  };
}

const RESTART = /^pi-deepseek-tools: The native addon has changed on disk\. Restart Pi.*$/;

test("a first build needs only /reload, the tests' build changes nothing, and a later one asks for a restart", async (t) => {
  const copy = copyWithoutBinary(t);
  const noticesOfReload = await reloading(t, copy);
  putBinary(copy, RELEASE);
  putBinary(copy, DEBUG);
  assert.equal(await noticesOfReload(), "");
  putBinary(copy, DEBUG);
  assert.equal(await noticesOfReload(), "");
  putBinary(copy, RELEASE);
  assert.match(await noticesOfReload(), RESTART);
});

test("a debug build serves until there is a release build", async (t) => {
  const copy = copyWithoutBinary(t);
  const noticesOfReload = await reloading(t, copy);
  putBinary(copy, DEBUG);
  assert.equal(await noticesOfReload(), "");
  putBinary(copy, RELEASE);
  assert.match(await noticesOfReload(), RESTART);
});
