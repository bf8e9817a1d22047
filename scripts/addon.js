// Builds the addon with cargo alone, since an install from git has no dev dependencies.
import { spawnSync } from "node:child_process";
import { copyFileSync, renameSync } from "node:fs";
import { PACKAGE_ROOT } from "../js/native.js";

/**
 * Ends the process if the build fails.
 * @param {"dev" | "release"} profile
 * @returns {{ library: string, outDir: string }} the shared library, and the folder that build.rs was given
 */
export function compile(profile) {
  const args = ["build", "--locked", "--profile", profile, "--message-format=json-render-diagnostics"];
  const cargo = spawnSync("cargo", args, {
    cwd: PACKAGE_ROOT,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: ["ignore", "pipe", "inherit"],
  });
  if (cargo.error) console.error("Building pi-deepseek-tools needs Rust 1.94 or newer: https://rustup.rs");
  if (cargo.status !== 0) process.exit(1);

  const messages = cargo.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const crate = messages.findLast(({ reason }) => reason === "compiler-artifact");
  return {
    library: crate.filenames.find((/** @type {string} */ file) => /\.(so|dylib|dll)$/.test(file)),
    outDir: messages.find((message) => message.package_id === crate.package_id && message.out_dir).out_dir,
  };
}

/**
 * Writing over a loaded binary would kill a running Pi; a rename leaves it the old one.
 * @param {string} library
 * @param {string} binary
 */
export function install(library, binary) {
  copyFileSync(library, `${binary}.tmp`);
  renameSync(`${binary}.tmp`, binary);
}
