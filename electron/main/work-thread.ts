// Work that can take long, and needs nothing but its arguments.

import { checkSchema } from '../host/checks/schema.ts';
import { compareResponses, compareTexts } from '../host/runs/compare.ts';
import { serveParent } from './threads.ts';

const workThread = { checkSchema, compareResponses, compareTexts };
export type WorkThread = typeof workThread;

serveParent(workThread);
