import { acceptedContent, inputRequired, inputResponse, type McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { CITIES, forecast, forecastTable } from './weather.ts';

const wishes = z.object({
  warmest: z.int().min(-10).max(40).default(24).describe('The highest temperature that you enjoy.'),
  mindsRain: z.boolean().default(true),
});

const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });

/** Tools that ask the host for something in the middle of a call. */
export function registerAskingTools(server: McpServer): void {
  const annotations = { readOnlyHint: true };
  server.registerTool(
    'pick_city',
    { title: 'Elicitation', description: 'Asks what weather you like, then picks a city for today.', annotations },
    ({ mcpReq }) => {
      if (inputResponse(mcpReq.inputResponses, 'wishes').kind === 'missing') {
        return inputRequired({
          inputRequests: {
            wishes: inputRequired.elicit({ message: 'What weather do you like?', requestedSchema: wishes }),
          },
        });
      }
      const liked = acceptedContent(mcpReq.inputResponses, 'wishes', wishes);
      if (!liked) return say('No answer, so stay at home.');
      const distance = ({ high, rainChance }: { high: number; rainChance: number }) =>
        Math.abs(high - liked.warmest) + (liked.mindsRain ? rainChance / 10 : 0);
      const [best] = CITIES.flatMap((city) => forecast(city, 1).map((day) => ({ city, ...day }))).sort(
        (a, b) => distance(a) - distance(b),
      );
      return say(`Go to ${best?.city}: ${best?.sky}, ${best?.high}°.`);
    },
  );
  server.registerTool(
    'write_headline',
    { title: 'Sampling', description: 'Asks a model for a headline. Without one, you write its reply.', annotations },
    ({ mcpReq }) => {
      const reply = inputResponse(mcpReq.inputResponses, 'headline');
      if (reply.kind === 'sampling')
        return { content: [reply.result.content].flat().filter((block) => block.type === 'text') };
      const content = { type: 'text', text: forecastTable('Lisbon', forecast('Lisbon', 3)) } as const;
      const headline = inputRequired.createMessage({
        systemPrompt: 'Write one headline.',
        messages: [{ role: 'user', content }],
        maxTokens: 30,
      });
      return inputRequired({ inputRequests: { headline } });
    },
  );
}
