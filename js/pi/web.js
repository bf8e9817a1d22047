/**
 * @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} _pi
 * @param {import("./runtime.js").Runtime} _runtime
 */
export function offerWebTools(_pi, _runtime) {}
