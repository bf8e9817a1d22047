// Installs the working tree outside the checkout by each route, and has the real Pi repair a call with the result.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { call } from "../support/model.js";
import { piFor } from "../support/pi.js";
import { createSandbox, PACKAGE, PI_CLI, writeFiles } from "../support/sandbox.js";

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "pi-deepseek-tools-install-")));
const repository = join(scratch, "owner/pi-deepseek-tools");

const run = async (cwd, command, args, env = {}) =>
  (await promisify(execFile)(command, args, { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 26 })).stdout;

async function clone(name) {
  await run(scratch, "git", ["clone", "--quiet", repository, name]);
  return join(scratch, name);
}

async function npmInstall(name, args, env) {
  const app = join(scratch, name);
  writeFiles(app, { "package.json": { private: true } });
  await run(app, "npm", ["install", "--no-audit", "--no-fund", ...args], env);
  assert.deepEqual(packagesIn(app), ["pi-deepseek-tools"]);
  return join(app, "node_modules/pi-deepseek-tools");
}

const packagesIn = (folder) =>
  fs.globSync("node_modules/{*,@*/*}/package.json", { cwd: folder }).map((path) => path.split(/[\\/]/).at(-2));

/** Stock Pi takes the link for a path and creates a folder named after it. */
async function repairs(pi) {
  await pi.reset();
  const { files } = await pi.prompt([call("write", { path: "[notes.md](http://notes.md)", content: "kept" })]);
  return files["notes.md"] === "kept";
}

async function assertWorks(t, options) {
  const pi = await piFor(t, options);
  assert.ok(await repairs(pi));
  assert.deepEqual(pi.notices, []);
}

/** Serves `scratch` on loopback, since Pi takes a file URL for a path. */
async function serveGit(t) {
  const server = createServer((socket) => {
    const git = spawn("git", ["daemon", "--inetd", "--export-all", "--log-destination=none", `--base-path=${scratch}`]);
    git.stdin.on("error", () => {});
    socket.on("error", () => {}).pipe(git.stdin);
    git.stdout.pipe(socket);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close());
  return `git://127.0.0.1:${server.address().port}`;
}

before(async () => {
  const listed = await run(PACKAGE, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const path of listed.split("\0").filter((path) => path && fs.existsSync(join(PACKAGE, path)))) {
    fs.cpSync(join(PACKAGE, path), join(repository, path));
  }
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  await run(repository, "git", ["init", "--quiet"]);
  await run(repository, "git", ["add", "--all"]);
  await run(repository, "git", [...identity, "commit", "--quiet", "--message", "Snapshot"]);
});
after(() => fs.rmSync(scratch, { recursive: true, force: true }));

test("the packed tarball needs neither Rust nor install scripts", async (t) => {
  const source = await clone("packed");
  writeFiles(source, { "pi-deepseek-tools.debug.node": "left by the tests" });
  await run(source, "npm", ["pack"]);
  const tarball = join(source, fs.globSync("*.tgz", { cwd: source })[0]);

  const noRust = join(scratch, "no-rust");
  for (const name of ["cargo", "rustc"]) {
    writeFiles(noRust, { [name]: "#!/bin/sh\nexit 127\n" });
    fs.chmodSync(join(noRust, name), 0o755);
  }
  const env = { PATH: `${noRust}${delimiter}${process.env.PATH}` };
  const installed = await npmInstall("from-tarball", ["--ignore-scripts", tarball], env);
  assert.deepEqual(fs.globSync("*.debug.node", { cwd: installed }), []);
  await assertWorks(t, { extensions: [installed], env });

  await t.test("and on a platform it has no binary for, the command in the notice builds one", async (t) => {
    for (const binary of fs.globSync("*.node", { cwd: installed })) fs.rmSync(join(installed, binary));
    await run(installed, "npm", ["run", "build"]);
    await assertWorks(t, { extensions: [installed] });
  });
});

test("pi install of a git URL builds from source, with no dev dependency", async (t) => {
  const sandbox = await createSandbox({ extensions: [] });
  t.after(sandbox.remove);
  const url = `git:${await serveGit(t)}/owner/pi-deepseek-tools`;
  await run(sandbox.cwd, process.execPath, [PI_CLI, "install", url], {
    ...sandbox.env,
    CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), ".cargo"),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  });
  const [installed] = fs.globSync("git/*/owner/pi-deepseek-tools", { cwd: sandbox.agentDir });
  assert.deepEqual(packagesIn(join(sandbox.agentDir, installed)), []);
  await assertWorks(t, { sandbox });
});

test("npm install of a git URL builds from source, and leaves no dev dependency", async (t) => {
  await assertWorks(t, { extensions: [await npmInstall("from-git", [`git+file://${repository}`])] });
});

test("a path in settings.json works after /reload, and a running Pi survives a rebuild", async (t) => {
  const checkout = await clone("checkout");
  await run(checkout, "npm", ["run", "build"]);
  const pi = await piFor(t, { extensions: [] });
  assert.equal(await repairs(pi), false);
  pi.sandbox.writeSettings({ packages: [checkout] });
  await pi.reload();
  assert.ok(await repairs(pi));
  assert.deepEqual(pi.notices, []);

  // What `npm test` and `npm run demo` build.
  await run(checkout, process.execPath, ["--eval", 'import("./scripts/run.js").then((run) => run.buildDebug())']);
  await pi.reload();
  assert.deepEqual(pi.notices, []);

  await run(checkout, "npm", ["run", "build"]);
  const { results } = await pi.prompt([call("read", { path: "[notes.md](http://notes.md)" })]);
  assert.equal(results[0].text, "kept");
  await pi.reload();
  assert.equal(pi.notices.length, 1);
  assert.match(pi.notices[0], /Restart Pi/);
  assert.ok(await repairs(pi));
});
