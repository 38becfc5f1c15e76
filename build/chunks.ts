import type { Rolldown } from 'vite';

/** Their index imports all that they have, of which a start uses little. */
const BARRELS = /node_modules\/(zod|react-aria[\w-]*|@modelcontextprotocol)\//;

function neededBy(files: string[], graph: Rolldown.ChunkingContext): Set<string> {
  const reached = new Set(files);
  for (const id of reached)
    for (const imported of graph.getModuleInfo(id)?.importedIds ?? [])
      if (!BARRELS.test(imported)) reached.add(imported);
  return reached;
}

/**
 * The bundler gives a file to each set of importers, so a start would read dozens of tiny ones.
 * This makes one file for all that the same starts need. What none needs at once is split as usual.
 * What the `small` programs take from those files is set apart, so that they need not load the rest.
 * So is all that imports `electron`, which only the main process can load.
 */
export function chunkedByStart(starts: Record<string, string>, small: string[] = []): Rolldown.CodeSplittingOptions {
  const known = new WeakMap<object, (id: string) => string | null>();
  function namer(graph: Rolldown.ChunkingContext) {
    const needs = Object.entries(starts).map(([name, file]) => ({ name, ids: neededBy([file], graph) }));
    const ofSmall = neededBy(small, graph);
    const nameOf = (id: string) => {
      const names = needs.filter(({ ids }) => ids.has(id)).map(({ name }) => name);
      if (names.length === 0 || graph.getModuleInfo(id)?.isEntry) return null;
      if (ofSmall.has(id)) names.push('small');
      if (neededBy([id], graph).has('electron')) names.push('electron');
      return names.join('+');
    };
    known.set(graph, nameOf);
    return nameOf;
  }
  const name: Rolldown.CodeSplittingNameFunction = (id, graph) => (known.get(graph) ?? namer(graph))(id);
  return { groups: [{ name, debugName: 'starts', includeDependenciesRecursively: false }] };
}
