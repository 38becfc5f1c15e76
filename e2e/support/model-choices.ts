// Reads a request to chat completions, for a scripted model that chooses tools.

export function readRequest({ messages, tools = [] }) {
  const offered = tools.map((tool) => tool.function);
  const named = (tool: string) => offered.find(({ name }) => name.endsWith(tool));
  const lastPrompt = messages.findLastIndex(({ role }) => role === 'user');
  return {
    prompt: messages[lastPrompt].content,
    instructions: messages.find(({ role }) => role === 'system')?.content,
    /** Since the prompt. */
    results: messages.slice(lastPrompt).flatMap(({ role, content }) => (role === 'tool' ? content : [])),
    names: offered.map(({ name }) => name),
    descriptionOf: (tool: string) => named(tool)?.description,
    /** An answer with one call. A tool that is not offered is called by the name that is given. */
    call: (tool: string, values = {}) => ({ calls: [[named(tool)?.name ?? tool, JSON.stringify(values)]] }),
  };
}
