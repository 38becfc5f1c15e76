import { McpServer } from '@modelcontextprotocol/server';
import { memorySkillFiles, SkillsExtension } from '@modelcontextprotocol/server/ext/skills';
import { version } from '../../package.json';
import { registerResourcesAndPrompts } from './library.ts';
import { registerAskingTools } from './questions.ts';
import { registerTools } from './tools.ts';

const INSTRUCTIONS = `---
name: plan-a-trip
description: Picks the best days for a trip from the forecast. Use it when someone asks when to travel.
---

# Plan a trip

1. Call **get_forecast** for the city, for seven days.
2. Score each day by \`references/scores.csv\`.
3. Offer the two days in a row with the best score, and say why.
4. Call **book_trip** only once the traveller agrees.
`;

const SCORES = `weather,points
Sunny,3
Dry and cloudy,1
Rain,-2
A high above 32 °C,-1
`;

const loadSkills = () =>
  SkillsExtension.load(
    memorySkillFiles({ 'plan-a-trip/SKILL.md': INSTRUCTIONS, 'plan-a-trip/references/scores.csv': SCORES }),
  );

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
  registerAskingTools(server);
  registerResourcesAndPrompts(server);
  return server;
}
