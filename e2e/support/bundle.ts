import { build, type InlineConfig } from 'vite';
import { ROOT } from './processes.ts';

/** Vite leaves NODE_ENV=production behind, and npm in a later test would then install no dev dependency. */
export async function bundle(config: InlineConfig) {
  const wasSet = 'NODE_ENV' in process.env;
  try {
    await build({ root: ROOT, configFile: false, logLevel: 'error', ...config });
  } finally {
    if (!wasSet) delete process.env.NODE_ENV;
  }
}
