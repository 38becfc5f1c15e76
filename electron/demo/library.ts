import { completable, type McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { APP_MIME_TYPE } from '#shared/apps/app.ts';
import html from './forecast-app.html?raw';
import { CITIES, forecast, forecastTable } from './weather.ts';

export const APP_URI = 'ui://weather/forecast.html';

const GUIDE = `# A tour of the demo

1. Run **get_forecast**, then look at *Raw* and *Timeline* beside its result.
2. Run **show_week** for an App, and **survey_stations** to cancel it halfway.
3. Fill in **book_trip**, switching between *Form* and *JSON*.
4. Answer what **pick_city** and **write_headline** ask you.
5. In the chat, type \`/\` for a prompt, \`#\` to call a tool, or \`@\` to attach this page.
6. Open the skill **plan-a-trip**, and attach it to the chat.
7. Let **simulate_failure** crash the server.

Each message is in the *Traffic* pane below.
`;

const citiesLike = (typed: string) => CITIES.filter((city) => city.toLowerCase().startsWith(typed.toLowerCase()));

function knownCity(name: unknown) {
  const city = CITIES.find((candidate) => candidate.toLowerCase() === String(name).toLowerCase());
  if (!city) throw new Error(`There is no station in ${name}. Try ${CITIES.join(', ')}.`);
  return city;
}

function today(): string {
  const rows = CITIES.flatMap((city) => forecast(city, 1).map(({ sky, high, low }) => [city, sky, high, low].join()));
  return ['city,sky,high,low', ...rows].join('\n');
}

export function registerResourcesAndPrompts(server: McpServer): void {
  const register = (name: string, uri: string, description: string, mimeType: string, text: () => string) =>
    server.registerResource(name, uri, { description, mimeType }, () => ({
      contents: [{ uri, mimeType, text: text() }],
    }));
  register('Forecast App', APP_URI, 'The App of show_week.', APP_MIME_TYPE, () =>
    html.replace('{{cities}}', CITIES.join()),
  );
  register('Tour', 'weather://tour.md', 'What to try first.', 'text/markdown', () => GUIDE);
  register('Today', 'weather://today.csv', 'Every station, as a table.', 'text/csv', today);
  server.registerResource(
    'City Forecast',
    new ResourceTemplate('weather://forecast/{city}', { list: undefined, complete: { city: citiesLike } }),
    { description: 'A week of weather for one city.', mimeType: 'application/json' },
    ({ href }, { city }) => ({
      contents: [{ uri: href, mimeType: 'application/json', text: JSON.stringify(forecast(knownCity(city), 7)) }],
    }),
  );
  server.registerPrompt(
    'packingList',
    {
      title: 'Packing list',
      description: 'Asks a model what to pack for a week in a city.',
      argsSchema: z.object({ city: completable(z.string().describe(`One of ${CITIES.join(', ')}.`), citiesLike) }),
    },
    ({ city }) => {
      const table = forecastTable(knownCity(city), forecast(knownCity(city), 7));
      return {
        messages: [{ role: 'user', content: { type: 'text', text: `What should I pack for this week?\n\n${table}` } }],
      };
    },
  );
}
