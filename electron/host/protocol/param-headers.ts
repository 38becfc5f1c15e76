import { asObject, asString, type Json, type JsonObject, own, RawJson } from '#shared/json.ts';

/** What a header cannot carry as it is travels in base64. */
function encode(value: string): string {
  const isPlain = /^[!-~]([\t -~]*[!-~])?$/.test(value) && !/^=\?base64\?.*\?=$/.test(value);
  return isPlain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

function headerText(value: Json | undefined): string | undefined {
  if (value instanceof RawJson) return value.text;
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}

/** The `Mcp-Param-*` headers that mirror the arguments which a schema marks with `x-mcp-header`. */
export function paramHeaders(schema: JsonObject, values: JsonObject): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [key, property] of Object.entries(asObject(schema.properties))) {
    const value = own(values, key);
    const name = asString(asObject(property)['x-mcp-header']);
    const text = headerText(value);
    if (name && /^[\w!#$%&'*+.^`|~-]+$/.test(name) && text !== undefined) headers[`Mcp-Param-${name}`] = encode(text);
    if (value !== undefined) Object.assign(headers, paramHeaders(asObject(property), asObject(value)));
  }
  return headers;
}
