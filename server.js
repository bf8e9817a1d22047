// Given a folder, OpenCode up to 2.1.2 looks for this file and does not read the package's `exports`.
export { default } from "./js/opencode.js";
