// The package as npm packs it, with the debug build as its only binary.
import { copyFileSync, globSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { DEBUG_BINARY } from "../js/native.js";
import { buildDebug, run } from "./run.js";

/** @returns {string} the tarball, which lasts as long as this process */
export function debugTarball() {
  buildDebug();
  const folder = mkdtempSync(join(tmpdir(), "pi-deepseek-tools-pack-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  run("npm", ["pack", "--ignore-scripts", "--loglevel=error", "--pack-destination", folder]);
  const tarball = join(folder, readdirSync(folder)[0]);

  run("tar", ["-xzf", tarball], { cwd: folder });
  for (const binary of globSync(join(folder, "package/*.node"))) rmSync(binary);
  copyFileSync(DEBUG_BINARY, join(folder, "package", basename(DEBUG_BINARY)));
  run("tar", ["-czf", tarball, "package"], { cwd: folder });
  return tarball;
}
