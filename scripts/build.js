// `npm run build` and `npm run build:debug`: makes the binary that a host loads from this folder.
import { rmSync } from "node:fs";
import { DEBUG_BINARY, releaseBinary } from "../js/native.js";
import { compile, install } from "./addon.js";

function abiSuffix() {
  if (process.platform === "win32") return "-msvc";
  if (process.platform !== "linux") return "";
  const { header } = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return header.glibcVersionRuntime ? "-gnu" : "-musl";
}

// npm 10 runs `prepare` for `npm pack` even when told to ignore scripts.
if (process.env.npm_lifecycle_event === "prepare" && process.env.npm_config_ignore_scripts === "true") process.exit(0);

const release = releaseBinary(abiSuffix());
if (process.argv.includes("--debug")) {
  install(compile("dev").library, DEBUG_BINARY);
  // The loader would prefer it to the build that was asked for.
  rmSync(release, { force: true });
} else {
  install(compile("release").library, release);
}
