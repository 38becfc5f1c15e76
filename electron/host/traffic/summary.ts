import { asObject, asString, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';

const brief = (value: Json | undefined) => asString(value) ?? (value === undefined ? '' : stringifyJson(value));

function summarizeParams(method: string, { _meta, ...params }: JsonObject): string {
  if (method === 'notifications/message') return `${brief(params.level)}: ${brief(params.data)}`;
  if (method === 'notifications/progress') {
    const total = params.total === undefined ? '' : ` of ${brief(params.total)}`;
    return `${brief(params.progress)}${total} ${brief(params.message)}`;
  }
  if (typeof params.name === 'string') return `${params.name} ${brief(params.arguments)}`;
  return asString(params.uri) ?? (Object.keys(params).length > 0 ? brief(params) : '');
}

/** The telling part of a message, for its line in the traffic pane. */
export function summarize(message: JsonObject, text: string): string {
  if (typeof message.method === 'string') return summarizeParams(message.method, asObject(message.params)).trim();
  if (message.error != null) return `${brief(asObject(message.error).code)} ${brief(asObject(message.error).message)}`;
  // Cut from the text, because a result may be too large to write out again.
  const start = /"result"\s*:\s*/.exec(text);
  return start ? text.slice(start.index + start[0].length, -1) : text;
}
