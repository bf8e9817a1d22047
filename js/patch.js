// Applies the core's verdicts to JavaScript values.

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
  for (const key of Object.keys(target)) Reflect.deleteProperty(target, key);
  Object.defineProperties(target, Object.getOwnPropertyDescriptors(fields));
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
