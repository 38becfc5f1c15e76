import path from 'node:path';
import type { Environment } from '../services.ts';
import { pathKey } from '../transports/executable.ts';

const WORKBENCH_VARIABLES = /^(MCP_WORKBENCH_|ELECTRON_|CHROME_DESKTOP$|ORIGINAL_XDG_CURRENT_DESKTOP$)/;

/** Layers a server's variables on the host's. Null removes one, and PATH is added to the inherited one. */
export function layerEnvironment(base: Environment, ...layers: Record<string, string | null>[]): Environment {
  const env = Object.fromEntries(Object.entries(base).filter(([name]) => !WORKBENCH_VARIABLES.test(name)));
  for (const [name, value] of layers.flatMap(Object.entries)) {
    const isPath = name === 'PATH' || (process.platform === 'win32' && name.toUpperCase() === 'PATH');
    const key = isPath ? pathKey(env) : name;
    if (value === null) delete env[key];
    else env[key] = isPath && env[key] ? `${env[key]}${path.delimiter}${value}` : value;
  }
  return env;
}
