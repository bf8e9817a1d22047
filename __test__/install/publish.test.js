// Runs the release workflow's last step with the real npm, against a stand-in registry on loopback.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { PACKAGE, writeFiles } from "../support/sandbox.js";

test("a version is published once, and only from its own tag", async (t) => {
  const uploads = [];
  const registry = createServer(async (request, response) => {
    if (request.method === "PUT") uploads.push({ token: request.headers.authorization, body: await json(request) });
    response.writeHead(uploads.length > 0 ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(uploads[0]?.body ?? {}));
  }).listen(0, "127.0.0.1");
  await once(registry, "listening");
  const home = mkdtempSync(join(tmpdir(), "pi-deepseek-tools-publish-"));
  t.after(() => {
    registry.close().closeAllConnections();
    rmSync(home, { recursive: true });
  });
  writeFiles(home, { "package/package.json": { name: "sample", version: "1.2.3" } });

  const publish = (tag) =>
    promisify(execFile)("bash", [join(PACKAGE, "scripts/publish.sh")], {
      cwd: join(home, "package"),
      env: {
        PATH: process.env.PATH,
        HOME: home,
        npm_config_registry: `http://127.0.0.1:${registry.address().port}/`,
        npm_config_update_notifier: "false",
        NPM_TOKEN: "test-token",
        GITHUB_REF_NAME: tag,
        GITHUB_SERVER_URL: "https://example.com",
        GITHUB_REPOSITORY: "owner/sample",
      },
    });

  await assert.rejects(publish("v1.2.4"), /does not match version 1\.2\.3/);
  assert.equal(uploads.length, 0);
  await publish("v1.2.3");
  assert.match((await publish("v1.2.3")).stdout, /already published/);
  assert.deepEqual(
    uploads.map(({ token, body }) => [token, body["dist-tags"]]),
    [["Bearer test-token", { latest: "1.2.3" }]],
  );
});
