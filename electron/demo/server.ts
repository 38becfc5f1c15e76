import { McpServer } from '@modelcontextprotocol/server';
import { version } from '../../package.json';
import { registerApp } from './app.ts';
import { registerResourcesAndPrompts } from './library.ts';
import { registerAskingTools } from './questions.ts';
import { loadSkills } from './skills.ts';
import { registerTools } from './tools.ts';

export async function createDemo(): Promise<McpServer> {
  const server = new McpServer(
    { name: 'weather-station', title: 'Weather Station', version },
    {
      capabilities: { logging: {} },
      instructions: 'A weather station with invented data. Start with get_forecast, or read the Tour resource.',
      extensions: [await loadSkills()],
    },
  );
  registerTools(server);
  registerApp(server);
  registerAskingTools(server);
  registerResourcesAndPrompts(server);
  return server;
}
