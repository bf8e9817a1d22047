// The addon's exports, one file for each of src/bindings.
export * from "./activity.js";
export * from "./audit.js";
export * from "./guard.js";
export * from "./hints.js";
export * from "./navigation.js";
export * from "./repair.js";
export * from "./settings.js";
export * from "./web.js";
