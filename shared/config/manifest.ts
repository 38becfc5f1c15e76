import { squeezed } from '../format.ts';
import { asArray, asObject, asString, type Json, type JsonObject, own } from '../json.ts';
import type { Definition, InputDefinition, NamedDefinition, StdioDefinition } from './definition.ts';
import { readInput } from './entry.ts';
import { withoutBlanks } from './fields.ts';
import { camelCase } from './naming.ts';

/** Something that a registry entry needs from the user. */
export interface ManifestField {
  input: InputDefinition;
  name: string;
  isRequired: boolean;
  /** Takes several values, one a line. */
  isRepeated: boolean;
}

/** One way to install a registry entry: a package or a remote. */
export interface InstallOption {
  label: string;
  fields: ManifestField[];
  server?: NamedDefinition;
  answers: Record<string, string>;
  /** An `mcpb` bundle, which must be downloaded before its command is known. */
  bundle?: { url: string; sha256?: string };
  /** Why it cannot be installed. */
  unsupported?: string;
}

const objectsIn = (list: Json | undefined) => asArray(list).map(asObject);

export const manifestName = (manifest: JsonObject) =>
  camelCase(asString(manifest.name)?.split('/').at(-1) ?? '') ||
  camelCase(asString(manifest.name)?.split('/')[0]?.split('.').at(-1) ?? '') ||
  'server';

/** Turns the values of one package or remote into text, noting each that must be asked for. */
class FieldCollector {
  readonly fields: ManifestField[] = [];
  readonly inputs: InputDefinition[] = [];
  readonly answers: Record<string, string> = {};

  constructor(
    private readonly serverName: string,
    private readonly given: Record<string, string>,
  ) {}

  /** A reference for each value. None for an optional one that was left blank. */
  ask(name: string, spec: JsonObject, isRequired = spec.isRequired === true): string[] {
    const options = asArray(spec.choices).map(String);
    const input = readInput(`${this.serverName}-${name}`.replace(/[{}]/g, ''), {
      description: asString(spec.description) ?? name,
      default: spec.default,
      password: spec.isSecret,
      ...(options.length > 0 && { type: 'pickString', options }),
    });
    const isRepeated = spec.isRepeated === true;
    if (!this.fields.some((field) => field.input.id === input.id))
      this.fields.push({ input, name, isRequired, isRepeated });
    const text = this.given[input.id] ?? input.default ?? '';
    const values = (isRepeated ? text.split('\n') : [text]).filter(Boolean);
    return (values.length === 0 && isRequired ? [undefined] : values).map((value, index) => {
      const id = index === 0 ? input.id : `${input.id}-${index + 1}`;
      if (!this.inputs.some((known) => known.id === id)) this.inputs.push({ ...input, id });
      if (value !== undefined) this.answers[id] = value;
      return `\${input:${id}}`;
    });
  }

  /** Fills each declared `{id}` of a fixed value. Undefined when an optional value lacks one. */
  fill(template: string, spec: JsonObject, isRequired = spec.isRequired === true): string | undefined {
    let isComplete = true;
    const filled = template.replace(/\{([^{}]+)\}/g, (whole, id: string) => {
      const variable = asObject(spec.variables)[id];
      if (!variable) return whole;
      const [reference] = this.ask(id, asObject(variable), isRequired || asObject(variable).isRequired === true);
      isComplete &&= reference !== undefined;
      return reference ?? '';
    });
    return isComplete ? filled : undefined;
  }

  values(name: string, spec: JsonObject): string[] {
    return typeof spec.value === 'string' ? [this.fill(spec.value, spec) ?? []].flat() : this.ask(name, spec);
  }

  named(specs: Json | undefined): Record<string, string> {
    return Object.fromEntries(
      objectsIn(specs).flatMap((spec) =>
        this.values(asString(spec.name) ?? '', spec)
          .slice(0, 1)
          .map((value) => [spec.name, value]),
      ),
    );
  }

  arguments(specs: Json | undefined): string[] {
    return objectsIn(specs).flatMap((spec, index) => {
      if (spec.type !== 'named') return this.values(asString(spec.valueHint) ?? `argument${index + 1}`, spec);
      const flag = asString(spec.name) ?? '';
      const isBare = ['value', 'description', 'default'].every((key) => spec[key] === undefined);
      return isBare
        ? [flag]
        : this.values(asString(spec.valueHint) ?? flag.replace(/^-+/, ''), spec).flatMap((value) => [flag, value]);
    });
  }
}

function remoteDefinition(remote: JsonObject, fields: FieldCollector): Definition {
  const url = fields.fill(asString(remote.url) ?? '', remote, true) ?? '';
  return withoutBlanks({
    transport: remote.type === 'sse' ? 'sse' : 'http',
    url,
    headers: fields.named(remote.headers),
  });
}

const PUBLIC_REGISTRY = /^(https?:\/\/)?([\w-]+\.)?(npmjs\.(org|com)|pypi\.org|nuget\.org|docker\.io)(\/|$)/i;

/** The registry that a package is in. The public one is not named, so that the user's own mirror of it still serves. */
function registryOf(spec: JsonObject): string | undefined {
  const address = asString(spec.registryBaseUrl)?.trim();
  return address && !PUBLIC_REGISTRY.test(address) ? address : undefined;
}

/** An image whose name begins with a host says itself where it is. */
function imageIn(registry: string | undefined, image: string): string {
  if (!registry || /^([^/]*[.:][^/]*|localhost)\//.test(image)) return image;
  return `${registry.replace(/^\w+:\/\/|\/+$/g, '')}/${image}`;
}

function packageCommand(spec: JsonObject, fields: FieldCollector): Omit<StdioDefinition, 'transport'> | undefined {
  const [identifier, version] = [asString(spec.identifier) ?? '', asString(spec.version)];
  const at = (separator: string) => (version ? identifier + separator + version : identifier);
  const [runtime, args] = [fields.arguments(spec.runtimeArguments), fields.arguments(spec.packageArguments)];
  const env = fields.named(spec.environmentVariables);
  const passedOn = Object.keys(env).flatMap((name) => ['-e', name]);
  const isTagged = /[:@]/.test(identifier.split('/').at(-1) ?? '');
  const registry = registryOf(spec);
  const from = (flag: string, address = registry) => (address ? [flag, address] : []);
  const index = registry?.replace(/^(\w+:\/\/[^/]+)\/?$/, '$1/simple');
  const image = imageIn(registry, isTagged ? identifier : at(':'));
  const lines: Record<string, string[]> = {
    npm: ['npx', ...(runtime.includes('-y') ? [] : ['-y']), ...runtime, ...from('--registry'), at('@'), ...args],
    pypi: ['uvx', ...runtime, ...from('--index-url', index), at('=='), ...args],
    oci: ['docker', 'run', '-i', '--rm', ...runtime, ...passedOn, image, ...args],
    nuget: ['dnx', ...runtime, at('@'), '--yes', ...from('--source'), ...(args.length > 0 ? ['--', ...args] : [])],
  };
  const [command, ...words] = own(lines, squeezed(asString(spec.registryType) ?? '')) ?? [];
  return command && identifier ? withoutBlanks({ command, args: words, env }) : undefined;
}

function packageDefinition(spec: JsonObject, fields: FieldCollector): Definition | undefined {
  const launch = packageCommand(spec, fields);
  const transport = asObject(spec.transport);
  if (!launch || (transport.type ?? 'stdio') === 'stdio') return launch && { transport: 'stdio', ...launch };
  // The address may name the package's own arguments and variables, such as {port}.
  const siblings = [spec.packageArguments, spec.environmentVariables].flatMap(objectsIn);
  const nameOf = ({ valueHint, name }: JsonObject) => asString(valueHint) ?? (asString(name) ?? '').replace(/^-+/, '');
  const url = (asString(transport.url) ?? '').replace(/\{-*([^{}]+)\}/g, (whole, id) => {
    const sibling = siblings.find((candidate) => nameOf(candidate) === id);
    return (sibling && fields.values(id, { ...sibling, isRequired: true })[0]) ?? whole;
  });
  return Object.assign(remoteDefinition({ ...transport, url }, fields), { launch });
}

/** The ways to install a `server.json`, with the values given so far, by input id. */
export function installOptions(manifest: JsonObject, given: Record<string, string> = {}): InstallOption[] {
  const name = manifestName(manifest);
  const option = (label: string, define: (fields: FieldCollector) => Definition | undefined): InstallOption => {
    const collector = new FieldCollector(name, given);
    const definition = define(collector);
    const { fields, inputs, answers } = collector;
    if (!definition)
      return { label, fields: [], answers, unsupported: 'The workbench cannot run this kind of package.' };
    return { label, fields, answers, server: { name, definition, inputs, format: 'vscode' } };
  };
  const packages = objectsIn(manifest.packages).map((spec): InstallOption => {
    const label = `${asString(spec.registryType) ?? 'unknown'}: ${asString(spec.identifier)}`;
    if (spec.registryType !== 'mcpb') return option(label, (fields) => packageDefinition(spec, fields));
    const bundle = { url: asString(spec.identifier) ?? '', sha256: asString(spec.fileSha256) };
    return { label, fields: [], answers: {}, bundle };
  });
  const remotes = objectsIn(manifest.remotes).map((remote) =>
    option(`remote: ${asString(remote.url)}`, (fields) => remoteDefinition(remote, fields)),
  );
  return [...packages, ...remotes];
}
