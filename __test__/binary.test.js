// What a user sees when the native addon is missing, is for another platform, or is replaced under a running Pi.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { call } from "./support/model.js";
import { guidanceIn } from "./support/navigation.js";
import { piFor, printPi } from "./support/pi.js";
import { PACKAGE } from "./support/sandbox.js";

const BINARY = fs.readdirSync(PACKAGE).find((name) => name.endsWith(".node") && name.includes(process.arch));

function copyWithoutBinary(t) {
  const copy = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "pi-deepseek-tools-copy-")));
  t.after(() => fs.rmSync(copy, { recursive: true }));
  for (const name of ["package.json", "index.js", "js"])
    fs.cpSync(join(PACKAGE, name), join(copy, name), { recursive: true });
  return copy;
}

function putBinary(copy) {
  fs.copyFileSync(join(PACKAGE, BINARY), join(copy, "next"));
  fs.renameSync(join(copy, "next"), join(copy, BINARY));
}

for (const [title, name, cause] of [
  ["no binary", "README", "is missing for"],
  ["only another platform's binary", "pi-deepseek-tools.aix-ppc64.node", "is missing for"],
  ["a binary that does not load", BINARY, "does not load on"],
]) {
  test(`with ${title}, Pi works and one notice gives the command to run`, async (t) => {
    const copy = copyWithoutBinary(t);
    fs.writeFileSync(join(copy, name), "MZ".padEnd(4096, "\0"));
    const replies = [call("write", { path: "a.txt", content: "written" })];
    const { stdout, stderr, code, files } = await printPi({ extensions: [copy], replies });
    assert.deepEqual({ stdout, code, files }, { stdout: "Done.\n", code: 0, files: { "a.txt": "written" } });
    const platform = `${process.platform}-${process.arch}`;
    const notice = `The native addon ${cause} ${platform}. Run "npm run build" in ${copy} and restart.`;
    assert.equal(stderr, `pi-deepseek-tools: ${notice}\n`);
  });
}

test("a first build needs only /reload, and a later one asks for a restart", async (t) => {
  const copy = copyWithoutBinary(t);
  const pi = await piFor(t, { extensions: [copy] });
  const noticesOfReload = async () => {
    pi.notices.length = 0;
    await pi.reload();
    assert.ok(guidanceIn((await pi.prompt([])).requests[0]));
    return pi.notices.join("\n");
  };
  putBinary(copy);
  assert.equal(await noticesOfReload(), "");
  assert.equal(await noticesOfReload(), "");
  putBinary(copy);
  assert.match(await noticesOfReload(), /^pi-deepseek-tools: The native addon has changed on disk\. Restart Pi.*$/);
});
