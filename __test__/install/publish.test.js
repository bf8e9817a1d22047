// Runs the release workflow's scripts with the real npm, against stand-ins for the registry and GitHub on loopback.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { DEBUG_BINARY } from "../../js/native.js";
import manifest from "../../package.json" with { type: "json" };
import { PACKAGE, writeFiles } from "../support/sandbox.js";

const exec = promisify(execFile);
const script = (name, args, options) => exec("bash", [join(PACKAGE, "scripts", name), ...args], options);

/** For a public repository npm would also have the package signed, by a service that has no stand-in here. */
const ID_TOKEN = `header.${Buffer.from('{"repository_visibility":"private"}').toString("base64url")}.signature`;

async function startRelease(t) {
  const registry = { trustsWorkflow: false, uploads: [] };
  async function answer(request) {
    const token = request.headers.authorization;
    if (request.url.startsWith("/id-token")) return { value: ID_TOKEN };
    if (request.url.includes("/oidc/")) {
      return registry.trustsWorkflow && token === `Bearer ${ID_TOKEN}` ? { token: "exchanged" } : undefined;
    }
    if (request.method === "PUT") registry.uploads.push({ token, body: await json(request) });
    return registry.uploads[0]?.body;
  }
  const server = createServer(async (request, response) => {
    const body = await answer(request);
    response.writeHead(body ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(body ?? {}));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const home = mkdtempSync(join(tmpdir(), "pi-deepseek-tools-publish-"));
  t.after(() => {
    server.close().closeAllConnections();
    rmSync(home, { recursive: true });
  });

  const cwd = join(home, "package");
  writeFiles(cwd, {
    "package.json": { name: "sample", version: "1.2.3", files: manifest.files },
    "pi-deepseek-tools.linux-x64-gnu.node": "release",
    "pi-deepseek-tools.debug.node": "debug",
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {
    PATH: `${process.env.NPM_BIN}${delimiter}${process.env.PATH}`,
    HOME: home,
    npm_config_registry: `${url}/`,
    npm_config_update_notifier: "false",
  };
  const workflow = {
    ...env,
    GITHUB_ACTIONS: "true",
    GITHUB_SERVER_URL: "https://example.com",
    GITHUB_REPOSITORY: "owner/sample",
    ACTIONS_ID_TOKEN_REQUEST_URL: `${url}/id-token`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: "request",
  };
  await script("pack.sh", [], { cwd, env: workflow });
  return {
    registry,
    packed: (await exec("tar", ["-tzf", "sample-1.2.3.tgz"], { cwd })).stdout,
    publish: (tag) => script("publish.sh", [], { cwd, env: { ...workflow, GITHUB_REF_NAME: tag } }),
    publishByHand: () =>
      exec("npm", ["publish", "./sample-1.2.3.tgz", `--${url.slice("http:".length)}/:_authToken=login`], { cwd, env }),
  };
}

test("a trusted workflow publishes a version once, only from its own tag, and with no debug binary", async (t) => {
  const { registry, packed, publish } = await startRelease(t);
  assert.deepEqual(packed.match(/[^/]+\.node$/gm), ["pi-deepseek-tools.linux-x64-gnu.node"]);
  registry.trustsWorkflow = true;
  await assert.rejects(publish("v1.2.4"), /does not match version 1\.2\.3/);
  await publish("v1.2.3");
  assert.match((await publish("v1.2.3")).stdout, /already published/);
  assert.deepEqual(
    registry.uploads.map(({ token, body }) => [token, body["dist-tags"], body.versions["1.2.3"].repository.url]),
    [["Bearer exchanged", { latest: "1.2.3" }, "git+https://example.com/owner/sample.git"]],
  );
});

test("a first release points to the guide, and the workflow passes once its tarball is published by hand", async (t) => {
  const { registry, publish, publishByHand } = await startRelease(t);
  await assert.rejects(publish("v1.2.3"), /docs\/releasing\.md/);
  assert.equal(registry.uploads.length, 0);
  await publishByHand();
  assert.match((await publish("v1.2.3")).stdout, /already published/);
});

const NO_GLIBC = !process.report.getReport().header.glibcVersionRuntime && "this system has no glibc";

test("a binary that needs a newer glibc than the limit fails the release", { skip: NO_GLIBC }, async () => {
  const check = (limit) => script("check-glibc.sh", [DEBUG_BINARY, limit]);
  const [, needed] = (await check("2.999")).stdout.match(/needs glibc (2\.\d+)/);
  await check(needed);
  await assert.rejects(check("2.9"), { code: 1 });
});
