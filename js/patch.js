// What every adapter needs to hand its tools to the core and apply the verdicts.

/**
 * Parses what the core sent, and puts in the strings that never left JavaScript.
 * @template T
 * @param {import("./types/native.js").Packed<T>} packed
 * @returns {T}
 */
export function unpack(packed) {
  if (typeof packed === "string") return JSON.parse(packed);
  const root = JSON.parse(packed[0]);
  /** @type {(string | number)[][]} */
  const paths = JSON.parse(packed[1]);
  for (const [index, path] of paths.entries()) {
    // Every step is an own property that the parse made, so `__proto__` is an ordinary key here.
    const last = /** @type {string | number} */ (path.pop());
    path.reduce((parent, step) => parent[step], root)[last] = packed[2][index];
  }
  return root;
}

/**
 * Gives an object new fields in place, for a host that has already handed it out.
 * @param {object} target
 * @param {object} fields
 */
export function overwrite(target, fields) {
  const before = Object.keys(target);
  const after = Object.keys(fields);
  // Deleting is slow, and only needed for the order of the keys. Assigning `__proto__` would set the prototype.
  if (before.every((key, index) => key === after[index]) && !after.includes("__proto__")) {
    Object.assign(target, fields);
    return;
  }
  for (const key of before) Reflect.deleteProperty(target, key);
  Object.defineProperties(target, Object.getOwnPropertyDescriptors(fields));
}

/** Stands in for a name that the model left out. */
export const UNNAMED_TOOL = "unnamed_tool";

/**
 * A provider can reject every later request once a stored call has no id, or another call's.
 * @param {Set<string>} used the ids so far, to which the result is added
 * @param {string} [id]
 */
export function unusedId(used, id) {
  const unused = id?.trim() && !used.has(id) ? id : `call_${crypto.randomUUID().replaceAll("-", "")}`;
  used.add(unused);
  return unused;
}

/**
 * A tool's schema as text. One that has none, such as a cyclic object, counts as a schema that cannot be compiled.
 * @param {unknown} schema
 */
export function schemaText(schema) {
  try {
    return JSON.stringify(schema) ?? "";
  } catch {
    return "";
  }
}
