// A scratch home in which a host reaches only the scripted model and the stand-in services.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { startModel } from "../support/model.js";
import { PACKAGE, readFiles, writeFiles } from "../support/sandbox.js";
import { startWebServices } from "../support/web-services.js";

export const { HOSTS, TARBALL } = process.env;
if (!HOSTS) throw new Error("Run these tests with `npm run test:hosts`.");

export async function createHome() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pi-deepseek-tools-host-")));
  const cwd = join(root, "project");
  mkdirSync(cwd);
  const [model, services] = [await startModel(), await startWebServices()];

  function start(command, args, env, timeout = 60_000) {
    const offline = {
      PATH: process.env.PATH,
      HOME: root,
      PI_DEEPSEEK_DEBUG_BUILD: process.env.PI_DEEPSEEK_DEBUG_BUILD ?? "",
      // Whatever a host sends to a remote address ends at the stand-in, which opens no tunnel.
      HTTPS_PROXY: services.url,
      NO_PROXY: "127.0.0.1,localhost",
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
    };
    const child = spawn(command, args, {
      cwd,
      env: { ...offline, ...env },
      stdio: ["ignore", "pipe", "pipe"],
      timeout,
    });
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { child, ended: ended.then(([stdout, stderr, [code]]) => ({ stdout, stderr, code })) };
  }

  /** One prompt in a project that holds just `files`. `during` gets the process while it runs. */
  async function converse(launch, { replies = [], web = [], files = {}, during }) {
    rmSync(cwd, { recursive: true });
    mkdirSync(cwd);
    writeFiles(cwd, files);
    model.play(replies);
    services.play(web);
    const { child, ended } = launch();
    await Promise.race([during?.(child), ended]);
    const outcome = await ended;
    const messages = model.requests.at(-1)?.messages ?? [];
    return {
      ...outcome,
      messages,
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => content),
      offered: model.requests[0]?.tools.map((tool) => tool.function.name),
      request: JSON.stringify(model.requests[0]),
      sent: services.requests,
      files: readFiles(cwd),
    };
  }

  /** A copy of this checkout's code. */
  function checkout({ withBinary }) {
    const folder = mkdtempSync(join(root, "checkout-"));
    const wanted = (name) => /^js$|\.js$|^package\.json$/.test(name) || (withBinary && name.endsWith(".node"));
    for (const name of readdirSync(PACKAGE).filter(wanted)) {
      cpSync(join(PACKAGE, name), join(folder, name), { recursive: true });
    }
    return folder;
  }

  function remove() {
    model.stop();
    services.stop();
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }

  /** A step of set-up. If it fails, the servers must not keep the test alive. */
  async function succeed({ ended }) {
    const { code, stdout, stderr } = await ended;
    if (code === 0) return;
    remove();
    throw new Error(stdout + stderr);
  }
  return { root, cwd, model, services, start, succeed, converse, checkout, remove };
}

/** For `during`: interrupts the host once a request has arrived, and waits for that request to be dropped. */
export const interruptRequest = (services) => async (child) => {
  const request = await services.nextRequest();
  child.kill("SIGINT");
  await request.closed;
};
