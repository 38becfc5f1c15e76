import type { Issue } from '#shared/failure.ts';
import { asObject, asString, type Json, type JsonObject, own, pointerSegment, RawJson } from '#shared/json.ts';
import { HEADER_NAME } from '../transports/endpoint.ts';

/** What a header cannot carry as it is travels in base64. */
export function encodeHeaderValue(value: string): string {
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
    if (name && HEADER_NAME.test(name) && text !== undefined) headers[`Mcp-Param-${name}`] = encodeHeaderValue(text);
    if (value !== undefined) Object.assign(headers, paramHeaders(asObject(property), asObject(value)));
  }
  return headers;
}

/** How a tool's `x-mcp-header` marks break 2026-07-28, which forbids calling such a tool over HTTP. */
export function paramHeaderIssues(schema: JsonObject, at = '/inputSchema', seen = new Set<string>()): Issue[] {
  return Object.entries(asObject(schema.properties)).flatMap(([key, value]) => {
    const property = asObject(value);
    const name = property['x-mcp-header'];
    if (name === undefined && property.properties === undefined) return [];
    const here = `${at}/properties${pointerSegment(key)}`;
    if (name === undefined) return paramHeaderIssues(property, here, seen);
    const issue = (message: string) => [{ pointer: `${here}/x-mcp-header`, message }];
    if (typeof name !== 'string' || !HEADER_NAME.test(name)) return issue('must be a valid header name');
    if (seen.has(name.toLowerCase())) return issue('repeats the name of another header');
    seen.add(name.toLowerCase());
    const isPlain = [property.type]
      .flat()
      .some((type) => type === 'string' || type === 'integer' || type === 'boolean');
    return isPlain ? [] : issue('may mark only a string, an integer or a boolean');
  });
}
