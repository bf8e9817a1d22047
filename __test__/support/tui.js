// Runs Pi's real TUI under tmux, in a sandbox and on a tmux server of its own.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MODEL } from "./pi.js";
import { createSandbox, PI_CLI } from "./sandbox.js";

/** For a test's `skip` option. */
export const NO_TMUX = spawnSync("tmux", ["-V"]).error !== undefined && "tmux is not installed";

/** Takes the options of `createSandbox`, with `columns` and `model`. Stops when the test ends. */
export async function startTui(test, { columns = 80, model = MODEL, ...options } = {}) {
  const sandbox = await createSandbox(options);
  const env = { ...sandbox.env, LANG: "C.UTF-8" };
  const tmux = (...args) =>
    execFileSync("tmux", ["-S", join(sandbox.root, "tmux"), ...args], { env, encoding: "utf8" });
  const pi = [process.execPath, PI_CLI, "--no-session", "--model", model];
  tmux("new-session", "-d", "-x", String(columns), "-y", "100", "-c", sandbox.cwd, ...pi);
  // If Pi crashes, its last words stay on the screen.
  tmux("set-option", "remain-on-exit", "on");
  test.after(() => {
    tmux("kill-server");
    sandbox.remove();
  });

  const screen = () => tmux("capture-pane", "-p");
  async function waitFor(pattern) {
    for (let tries = 0; tries < 600; tries++, await sleep(100)) {
      const shown = screen();
      if (pattern.test(shown)) return shown;
      if (shown.includes("Pane is dead")) break;
    }
    throw new Error(`The screen never showed ${pattern}:\n${screen()}`);
  }
  const type = (text) => tmux("send-keys", "-l", text);
  function send(message, replies = []) {
    sandbox.model.play(replies);
    type(message);
    tmux("send-keys", "Enter");
  }
  await waitFor(new RegExp(model.split("/").at(-1)));
  return { sandbox, type, send, waitFor, screen };
}
