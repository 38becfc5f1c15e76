import { checkSchema } from '../host/checks/schema.ts';
import { serveParent } from './threads.ts';

const schemaThread = { checkSchema };
export type SchemaThread = typeof schemaThread;

serveParent(schemaThread);
