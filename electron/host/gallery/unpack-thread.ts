// Unpacks one bundle, which may take seconds, and ends.

import fs from 'node:fs';
import path from 'node:path';
import { workerData } from 'node:worker_threads';
import { unzipSync } from 'fflate';
import { formatMebibytes } from '#shared/format.ts';
import { LIMITS } from '#shared/limits.ts';

const { archive, folder }: { archive: Uint8Array; folder: string } = workerData;

let total = 0;
const files = unzipSync(archive, {
  filter({ name, originalSize }) {
    total += originalSize;
    if (total > LIMITS.bundleBytes) throw new Error(`it unpacks to more than ${formatMebibytes(LIMITS.bundleBytes)}`);
    if (!path.resolve(folder, name).startsWith(folder + path.sep)) throw new Error(`"${name}" points outside of it`);
    return !name.endsWith('/');
  },
});
for (const [name, bytes] of Object.entries(files)) {
  const file = path.resolve(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, bytes, { mode: 0o755 });
}
