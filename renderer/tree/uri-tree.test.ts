import fc from 'fast-check';
import { expect, test } from 'vitest';
import { uriTree } from './uri-tree.ts';

const keysIn = ({ folders, items }) => [...folders.flatMap(keysIn), ...items.map(({ key }) => key)];
const foldersIn = (folder) => folder.folders.flatMap((child) => [child, ...foldersIn(child)]);

test('every resource is in the tree once, under folders that its URI starts with', () => {
  const uri = fc
    .array(fc.constantFrom('a', 'b', '/', '//', 'file:', 'x://', '?', '#'), { maxLength: 30 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.uniqueArray(uri), (uris) => {
      const tree = uriTree(uris.map((key) => ({ key })));
      expect(keysIn(tree).sort()).toEqual([...uris].sort());
      for (const folder of foldersIn(tree)) {
        expect(keysIn(folder).filter((key) => key.startsWith(folder.path))).toHaveLength(folder.count);
        expect(folder.count).toBeGreaterThan(1);
      }
    }),
  );
});
