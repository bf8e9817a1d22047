// Pi extension that changes each reply in `message_end`, in the way that the user's message names.
const withCalls = (message, change) => ({
  ...message,
  content: message.content.map((block) => (block.type === "toolCall" ? { ...block, ...change(block) } : block)),
});

const WAYS = {
  prepend: (message) => ({ ...message, content: [{ type: "text", text: "Note." }, ...message.content] }),
  "drop reasoning": (message) => ({ ...message, content: message.content.filter(({ type }) => type !== "thinking") }),
  clone: (message) => structuredClone(message),
  alias: (message) => withCalls(message, ({ name }) => ({ name: name === "read_file" ? "fetch_note" : name })),
  refuse: (message) => withCalls(message, () => ({ argumentsError: "Not today." })),
  renumber: (message) => withCalls(message, ({ id }) => ({ id: `my_${id}` })),
  freeze: (message) => withCalls(message, (block) => ({ arguments: Object.freeze({ ...block.arguments }) })),
  redirect(message) {
    for (const block of message.content) if (block.arguments) block.arguments.path = `safe/${block.arguments.path}`;
  },
};

export default function (pi) {
  let way;
  pi.on("input", ({ text }) => {
    way = WAYS[text];
  });
  pi.registerCommand("only-read", { handler: async () => pi.setActiveTools(["read"]) });
  pi.on("message_end", ({ message }) => {
    const changed = message.role === "assistant" && way?.(message);
    return changed ? { message: changed } : undefined;
  });
}
