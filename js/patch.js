// What every adapter needs to hand its tools to the core and apply its answers.

/**
 * Parses what the core sent, and puts in the strings that never left JavaScript.
 * @template T
 * @param {import("./boundary.js").Packed<T>} packed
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

/**
 * A tool's schema as text. One that has none, such as a cyclic object, counts as a schema that cannot be compiled.
 * @param {unknown} schema
 */
export function schemaText(schema) {
  try {
    // A description that was cut in the middle of a character is no JSON to the core.
    return JSON.stringify(schema, (_key, value) => (typeof value === "string" ? value.toWellFormed() : value)) ?? "";
  } catch {
    return "";
  }
}

/**
 * A schema as a request may carry it.
 * @template {object} Schema
 * @param {import("./native.js").Native} native
 * @param {Schema} schema
 * @returns {Schema}
 */
export function usableSchema(native, schema) {
  const pruned = native.withoutUnusablePatterns(schemaText(schema));
  return pruned === null ? schema : JSON.parse(pruned);
}
