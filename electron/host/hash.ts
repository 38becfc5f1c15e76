import { createHash } from 'node:crypto';

export const hash = (...parts: unknown[]) => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

export const shortHash = (...parts: unknown[]) => hash(...parts).slice(0, 12);
