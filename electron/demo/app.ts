import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { APP_MIME_TYPE } from '#shared/apps/app.ts';
import html from './forecast-app.html?raw';
import { CITIES, forecast, forecastTable } from './weather.ts';

const resourceUri = 'ui://weather/forecast.html';

export function registerApp(server: McpServer): void {
  server.registerResource(
    'Forecast App',
    resourceUri,
    { description: 'The App of show_week.', mimeType: APP_MIME_TYPE },
    () => ({
      contents: [{ uri: resourceUri, mimeType: APP_MIME_TYPE, text: html.replace('{{cities}}', CITIES.join()) }],
    }),
  );
  server.registerTool(
    'show_week',
    {
      title: 'App',
      description: 'Shows the week as an MCP App, which can call tools and speak to the chat.',
      inputSchema: z.object({ city: z.enum(CITIES).default('Lisbon').describe('Where to look.') }),
      annotations: { readOnlyHint: true },
      _meta: { ui: { resourceUri } },
    },
    ({ city }) => {
      const days = forecast(city, 7);
      return { content: [{ type: 'text', text: forecastTable(city, days) }], structuredContent: { city, days } };
    },
  );
}
