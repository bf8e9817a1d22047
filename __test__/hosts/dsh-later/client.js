// 0.1.7's page: a slot for each bundle's configuration, and credentials as a service with plain arguments.
globalThis.__ModuleLoader__.load({
  id: "dsh-later",
  factory: () => ({
    inject: ["slots", "connection"],
    apply(ctx) {
      const early = ctx.connection.api.credentials;
      globalThis.laterCalls = [];
      const method = (name, request, pick) => [
        name,
        async (...args) => {
          globalThis.laterCalls.push(name);
          const { result } = await early[name](request(...args));
          return result.ok ? { ok: true, value: pick?.(result.value) } : result;
        },
      ];
      const methods = [
        method(
          "describe",
          (refs) => ({ refs }),
          ({ credentials }) => credentials,
        ),
        method("set", (ref, value) => ({ ref, value })),
        method("unset", (ref) => ({ ref })),
      ];
      ctx.provide("remote.credentials", Object.fromEntries(methods));

      const slot = "plugins.bundle.config";
      const children = { [slot]: { kind: "keyed", scope: "root" } };
      ctx.slots.inject("settings.section", () =>
        ctx.slots.register({ name: "settings.section", id: "bundle", label: () => "Bundle", children }, (props) =>
          props.renderSlot(slot, { view: "page" }, { entryKey: "pi-deepseek-tools" }),
        ),
      );
    },
  }),
});
