// Loads an extension in Pi with a clock around each of its hooks. `/hook-times` reports the milliseconds.
import { performance } from "node:perf_hooks";

export default (factory) => (pi) => {
  const spent = {};
  function timed(name, hook) {
    spent[name] ??= { ms: 0, calls: 0 };
    const total = spent[name];
    const stopLater = (promise, start) => promise.finally(() => stop(start));
    function stop(start) {
      total.ms += performance.now() - start;
      total.calls++;
    }
    return (event, ctx) => {
      const start = performance.now();
      const result = hook(event, ctx);
      if (result instanceof Promise) return stopLater(result, start);
      stop(start);
      return result;
    };
  }
  pi.registerCommand("hook-times", {
    handler: async (_arguments, ctx) => {
      ctx.ui.notify(JSON.stringify(spent));
      for (const total of Object.values(spent)) Object.assign(total, { ms: 0, calls: 0 });
    },
  });
  return factory({
    ...pi,
    on: (name, hook) => pi.on(name, timed(name, hook)),
    // The incumbent repairs in `prepareArguments`.
    registerTool: (tool) =>
      pi.registerTool({ ...tool, prepareArguments: timed("prepareArguments", tool.prepareArguments) }),
  });
};
