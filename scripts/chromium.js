// Finds a Chromium for the test of DSH's settings card, or installs Debian's. conda-forge has none.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { run } from "./run.js";

/** Chrome comes first, because on Ubuntu the other two can be stubs that ask for a snap. */
const COMMANDS = ["google-chrome", "chromium", "chromium-browser"];

/** @param {string[]} commands */
function findOnPath(commands) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return commands.flatMap((command) => folders.map((folder) => join(folder, command))).find(existsSync);
}

/** The browser's path, or the process ends saying what to install. */
export function provideChromium() {
  const find = () => process.env.CHROMIUM || findOnPath(COMMANDS);
  if (!find() && process.getuid?.() === 0 && findOnPath(["apt-get"])) {
    console.error("Installing Chromium");
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    run("apt-get", ["update", "-qq"], { env });
    run("apt-get", ["install", "-qq", "--no-install-recommends", "chromium"], { env });
  }
  const path = find();
  if (path) return path;
  console.error("Install Chromium or Chrome, or set CHROMIUM to its path, and run this again.");
  process.exit(1);
}
