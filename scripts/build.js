// Builds the addon with cargo alone, since an install from git has no dev dependencies.
import { spawnSync } from "node:child_process";
import { copyFileSync, renameSync } from "node:fs";
import { binaryPath, PACKAGE_ROOT } from "../js/native.js";

function abiSuffix() {
  if (process.platform === "win32") return "-msvc";
  if (process.platform !== "linux") return "";
  const { header } = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return header.glibcVersionRuntime ? "-gnu" : "-musl";
}

// npm 10 runs `prepare` for `npm pack` even when told to ignore scripts.
if (process.env.npm_lifecycle_event === "prepare" && process.env.npm_config_ignore_scripts === "true") process.exit(0);

const profile = process.argv.includes("--debug") ? "dev" : "release";
const cargo = spawnSync(
  "cargo",
  ["build", "--locked", "--profile", profile, "--message-format=json-render-diagnostics"],
  {
    cwd: PACKAGE_ROOT,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: ["ignore", "pipe", "inherit"],
  },
);
if (cargo.error) console.error("Building pi-deepseek-tools needs Rust 1.94 or newer: https://rustup.rs");
if (cargo.status !== 0) process.exit(1);

const messages = cargo.stdout
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
/** @type {string[]} */
const files = messages.findLast((message) => message.reason === "compiler-artifact").filenames;
const library = /** @type {string} */ (files.find((file) => /\.(so|dylib|dll)$/.test(file)));

// Writing over a loaded binary would kill a running Pi; a rename leaves it the old one.
const binary = binaryPath(abiSuffix());
copyFileSync(library, `${binary}.tmp`);
renameSync(`${binary}.tmp`, binary);
