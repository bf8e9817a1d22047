// Loads the web tools once the user has switched them on.

/**
 * @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi
 * @param {import("./runtime.js").Runtime} runtime
 */
export function offerWebTools(pi, runtime) {
  /** @type {import("./runtime.js").Runtime["statusRows"][number] | undefined} */
  let status;
  runtime.statusRows.push(
    (ctx) => status?.(ctx) ?? [{ label: "Web tools", value: "off: PI_DEEPSEEK_TOOLS_WEB names no service" }],
  );
  const start = runtime.safely("the web tools", async (_event, ctx) => {
    status = await (await import("./web-tools.js")).registerWebTools(pi, runtime, ctx);
  });
  runtime.onceStarted((ctx) => (runtime.settings.web ? start(null, ctx) : undefined));
}
