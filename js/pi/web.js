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
  pi.on(
    "session_start",
    runtime.safely("the web tools", (_event, ctx) => {
      if (status || !runtime.settings.web) return;
      return import("./web-tools.js").then(async ({ registerWebTools }) => {
        status = await registerWebTools(pi, runtime, ctx);
      });
    }),
  );
}
