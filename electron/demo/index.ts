import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createDemo } from './server.ts';

serveStdio(createDemo);
