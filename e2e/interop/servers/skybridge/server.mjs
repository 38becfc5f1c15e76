import { Skybridge } from 'skybridge/server';

const annotations = { readOnlyHint: true };
const result = (structuredContent) => ({ content: JSON.stringify(structuredContent), structuredContent });

await new Skybridge({
  name: 'shelf',
  version: '1.0.0',
  handler: (server) =>
    server
      .registerTool({ name: 'show_shelf', annotations, view: { component: 'shelf' } }, () => result({ book: 'Emma' }))
      .registerTool({ name: 'count_books', annotations }, () => result({ count: 12 })),
}).run();
console.log('listening');
