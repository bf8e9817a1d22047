// `npm run build` and `npm run build:debug`: makes the binary that a host loads from this folder.
import { binaryPath } from "../js/native.js";
import { compile, install } from "./addon.js";

function abiSuffix() {
  if (process.platform === "win32") return "-msvc";
  if (process.platform !== "linux") return "";
  const { header } = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return header.glibcVersionRuntime ? "-gnu" : "-musl";
}

// npm 10 runs `prepare` for `npm pack` even when told to ignore scripts.
if (process.env.npm_lifecycle_event === "prepare" && process.env.npm_config_ignore_scripts === "true") process.exit(0);

install(compile(process.argv.includes("--debug") ? "dev" : "release").library, binaryPath(abiSuffix()));
