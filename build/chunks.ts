import type { Rolldown } from 'vite';

/** Their index imports all that they have, of which a start uses little. */
const BARRELS = /node_modules\/(zod|react-aria[\w-]*|@modelcontextprotocol)\//;

/**
 * The bundler gives a file to each set of importers, so a start would read dozens of tiny ones.
 * This makes one file for all that the same starts need. What none needs at once is split as usual.
 */
export function chunkedByStart(starts: Record<string, string>): Rolldown.CodeSplittingOptions {
  const needs = new WeakMap<object, Map<string, string[]>>();
  function startsByModule(graph: Rolldown.ChunkingContext): Map<string, string[]> {
    const found = new Map<string, string[]>();
    for (const [name, file] of Object.entries(starts)) {
      const reached = new Set([file]);
      for (const id of reached)
        for (const imported of graph.getModuleInfo(id)?.importedIds ?? [])
          if (!BARRELS.test(imported)) reached.add(imported);
      for (const id of reached) found.set(id, [...(found.get(id) ?? []), name]);
    }
    needs.set(graph, found);
    return found;
  }
  const name: Rolldown.CodeSplittingNameFunction = (id, graph) =>
    graph.getModuleInfo(id)?.isEntry ? null : (needs.get(graph) ?? startsByModule(graph)).get(id)?.join('+');
  return { groups: [{ name, debugName: 'starts', includeDependenciesRecursively: false }] };
}
