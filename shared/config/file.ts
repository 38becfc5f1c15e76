import { messageOf } from '../failure.ts';
import { asObject, isObject, type JsonObject, type JsonPath, valueAt } from '../json.ts';
import type { ConfigProblem, Definition, NamedDefinition, SandboxRules } from './definition.ts';
import { fromHost, hostPath } from './dialects.ts';
import { type ConfigDocument, syntaxOf } from './documents.ts';
import { readEntry, readInputs, readSandbox } from './entry.ts';
import { InvalidField, withoutBlanks } from './fields.ts';
import { FORMATS, type Format } from './formats.ts';
import { JsoncError, type Position, positionsIn } from './jsonc.ts';
import { lintEntry } from './lint.ts';
import { COMPLETIONS, DESCRIPTIONS, type Described, type Packaged, type Surroundings } from './packaged.ts';
import { entriesIn, strayServers, type Written } from './server-maps.ts';

export interface FileServer extends NamedDefinition {
  /** Where the entry is in its file. */
  path: JsonPath;
}

type Place = Pick<ConfigProblem, 'server' | 'path'>;

export interface ConfigFile {
  /** Undefined when the text does not parse. */
  servers: FileServer[] | undefined;
  problems: ConfigProblem[];
  positionOf(place: Place): Position | undefined;
}

export const withoutServers = (servers: [] | undefined, ...problems: ConfigProblem[]): ConfigFile => ({
  servers,
  problems,
  positionOf: () => undefined,
});

export function unparsed(error: unknown): ConfigFile {
  const position = error instanceof JsoncError ? error.position : {};
  const problem = { code: 'parse-error', level: 'error', server: null, path: [], message: messageOf(error) } as const;
  return withoutServers(undefined, { ...problem, ...position });
}

/** The denials at the top of a file bind each sandboxed server in it. */
function withSharedDenials(definition: Definition, shared: SandboxRules): Definition {
  if (definition.transport !== 'stdio' || !definition.sandboxEnabled) return definition;
  const { filesystem, network } = definition.sandbox ?? {};
  const join = (mine?: string[], theirs?: string[]) => (theirs ? [...(mine ?? []), ...theirs] : mine);
  const sandbox = withoutBlanks({
    filesystem: withoutBlanks({
      ...filesystem,
      denyWrite: join(filesystem?.denyWrite, shared.filesystem?.denyWrite),
      denyRead: join(filesystem?.denyRead, shared.filesystem?.denyRead),
    }),
    network: withoutBlanks({ ...network, deniedDomains: join(network?.deniedDomains, shared.network?.deniedDomains) }),
  });
  return { ...definition, sandbox };
}

function invalidEntry(error: unknown, server: string | null, path: JsonPath): ConfigProblem {
  // Whatever an entry holds, it must not take its neighbours with it.
  const { path: field, message } =
    error instanceof InvalidField ? error : new InvalidField([], `This entry cannot be read: ${messageOf(error)}.`);
  return { code: 'invalid-entry', level: 'error', server, path: [...path, ...field], message };
}

/** Returns undefined when the rules cannot be read, since a server must not then run with fewer denials. */
function readSharedSandbox(holder: JsonObject, root: JsonPath, problems: ConfigProblem[]): SandboxRules | undefined {
  try {
    const rules = readSandbox(holder);
    for (const path of [
      ['filesystem', 'allowWrite'],
      ['filesystem', 'allowRead'],
      ['network', 'allowedDomains'],
    ]) {
      if (!valueAt(holder.sandbox, path)) continue;
      const message = `"${path[1]}" is ignored here. An allowance counts only inside a server's own "sandbox".`;
      const place = [...root, 'sandbox', ...path];
      problems.push({ code: 'root-allow-ignored', level: 'warning', server: null, path: place, message });
    }
    return rules;
  } catch (error) {
    problems.push(invalidEntry(error, null, root));
    return undefined;
  }
}

function readServers(document: ConfigDocument, format: Format, surroundings: Surroundings, problems: ConfigProblem[]) {
  const { root, variables } = FORMATS[format];
  const whole = asObject(document.value);
  const holder = variables === 'vscode' ? asObject(valueAt(whole, root)) : {};
  const inputs = readInputs(holder.inputs);
  const sharedSandbox = readSharedSandbox(holder, root, problems);
  const warn = (code: string, level: 'warning' | 'info', server: string | null, path: JsonPath, message: string) =>
    problems.push({ code, level, server, path, message });

  function fromMap({ name: key, path, entry: written }: Written): Described & { written?: JsonObject } {
    const name = surroundings.plugin ? `plugin:${surroundings.plugin}:${key}` : key;
    function read(): Packaged {
      const entry = fromHost(written, format, {
        isWindows: surroundings.platform === 'win32',
        warn: (field, message) => warn('unsupported-field', 'warning', name, [...path, ...field], message),
      });
      return (isObject(entry) && COMPLETIONS[format]?.(entry, whole, surroundings)) || { entry: entry as JsonObject };
    }
    return { name, path, read, written: asObject(written) };
  }
  const described: ReturnType<typeof fromMap>[] =
    DESCRIPTIONS[format]?.(whole, surroundings, (path, message) => warn('not-listed', 'info', null, path, message)) ??
    entriesIn(document, format, surroundings, problems).map(fromMap);

  const servers: FileServer[] = [];
  for (const { name, path, read, written } of described) {
    try {
      const { entry, ...needs } = read();
      const definition = withSharedDenials(readEntry(entry), sharedSandbox ?? {});
      if (!sharedSandbox && definition.transport === 'stdio' && definition.sandboxEnabled) {
        throw new InvalidField(['sandboxEnabled'], 'The top-level "sandbox" of this file must be fixed first.');
      }
      const server = { name, definition, format, inputs, ...needs, path };
      servers.push(server);
      for (const doubt of written ? lintEntry(server, written) : [])
        problems.push({ ...doubt, server: name, path: [...path, ...doubt.path] });
    } catch (error) {
      const { path: at, message, ...problem } = invalidEntry(error, name, []);
      const own = hostPath(at, written, format);
      problems.push({
        ...problem,
        path: [...path, ...own],
        message: message.replace(`"${at.join('.')}"`, () => `"${own.join('.')}"`),
      });
    }
  }
  if (described.length === 0 && problems.length === 0) problems.push(...strayServers(whole, format));
  if (format === 'settings' && servers.length > 0)
    warn('legacy-location', 'info', null, root, 'Servers in settings.json still work, but they belong in mcp.json.');
  return servers;
}

/** Reads a configuration file, whose language must have been loaded. */
export function readConfig(text: string, format: Format, surroundings: Surroundings = {}): ConfigFile {
  const { parse } = syntaxOf(FORMATS[format].language);
  const positionAt = positionsIn(text);
  const problems: ConfigProblem[] = [];
  let document: ConfigDocument;
  let servers: FileServer[];
  try {
    document = parse(text.replace(/\r(?!\n)/g, '\n'));
    if (document.value !== undefined && !isObject(document.value))
      throw new JsoncError('An object is expected', positionAt(document.offsetOf([])));
    servers = document.value ? readServers(document, format, surroundings, problems) : [];
  } catch (error) {
    // The readers recurse, so absurd nesting ends in a RangeError.
    const reason = error instanceof RangeError ? 'Too deeply nested' : messageOf(error);
    return unparsed(error instanceof JsoncError ? error : new JsoncError(reason, positionAt(0)));
  }
  const entryPaths = new Map<string | null, JsonPath>(servers.toReversed().map(({ name, path }) => [name, path]));
  // An entry is found by its name, since the text may have changed under a problem.
  const positionOf = ({ server, path }: Place): Position | undefined => {
    const start = entryPaths.get(server) ?? [];
    const field = hostPath(path.slice(start.length), start.length > 0 ? valueAt(document.value, start) : {}, format);
    return positionAt(document.offsetOf([...start, ...field]));
  };
  return { servers, problems: problems.map((problem) => ({ ...problem, ...positionOf(problem) })), positionOf };
}
