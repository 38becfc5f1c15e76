// The demo over HTTP, which is all that the conformance suite's server scenarios speak.

import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { createDemo } from '../../electron/demo/server.ts';

createServer(toNodeHandler(createMcpHandler(createDemo))).listen(Number(process.env.PORT), 'localhost', () =>
  console.log('listening'),
);
