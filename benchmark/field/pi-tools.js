// Pi's own tools, for their schemas and for what Pi makes of a call's arguments. None is run here.
import { validateToolArguments } from "@earendil-works/pi-ai";
import * as pi from "@earendil-works/pi-coding-agent";

export const PI_TOOLS = new Map(
  [
    pi.createReadToolDefinition,
    pi.createBashToolDefinition,
    pi.createEditToolDefinition,
    pi.createWriteToolDefinition,
    pi.createGrepToolDefinition,
    pi.createFindToolDefinition,
    pi.createLsToolDefinition,
  ]
    .map((create) => create("."))
    .map((tool) => [tool.name, tool]),
);

const READ_DEFAULTS = { offset: 1, limit: 2000 };

/** @param {string} name @param {object} args */
export const hasOnlyOwnFields = (name, args) =>
  PI_TOOLS.has(name) && Object.keys(args).every((key) => Object.hasOwn(PI_TOOLS.get(name).parameters.properties, key));

/**
 * The fields that a tool of Pi's acts on, or nothing if Pi would reject them. Another tool's stay as they are.
 * @param {string} name
 * @param {object} args
 */
export function asPiRuns(name, args) {
  const tool = PI_TOOLS.get(name);
  if (!tool) return args;
  try {
    const copy = structuredClone(args);
    const valid = validateToolArguments(tool, { name, arguments: tool.prepareArguments?.(copy) ?? copy });
    const own = Object.entries(valid).filter(([key]) => hasOnlyOwnFields(name, { [key]: true }));
    return { ...(name === "read" && READ_DEFAULTS), ...Object.fromEntries(own) };
  } catch {
    return undefined;
  }
}
