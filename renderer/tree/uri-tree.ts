export interface UriFolder<Item> {
  /** The part of the URI that all its items share. */
  path: string;
  label: string;
  count: number;
  folders: UriFolder<Item>[];
  items: Item[];
}

/** Deeper parts of a URI are left to the item's own row. */
const DEEPEST = 12;

interface Node<Item> {
  children: Map<string, Node<Item>>;
  items: Item[];
}

/** `file:///a/b.txt` is in `file:///`, then `a/`. */
const foldersOf = (uri: string) =>
  (uri.split(/[?#]/, 1)[0]?.match(/^[a-z][\w+.-]*:\/*|[^/]*\/+/gi) ?? []).slice(0, DEEPEST);

function toFolder<Item>({ children, items }: Node<Item>, path: string, label: string): UriFolder<Item> {
  const [only] = children.size === 1 && items.length === 0 ? children : [];
  if (only) return toFolder(only[1], path + only[0], label + only[0]);
  const folders: UriFolder<Item>[] = [];
  const loose = [...items];
  for (const [name, child] of children) {
    const folder = toFolder(child, path + name, name);
    if (folder.count === 1) loose.push(...folder.items);
    else folders.push(folder);
  }
  return { path, label, folders, items: loose, count: folders.reduce((sum, { count }) => sum + count, loose.length) };
}

/** Groups items by their URIs. A folder that would hold only one thing gives way to it. */
export function uriTree<Item extends { key: string }>(items: Item[]): UriFolder<Item> {
  const root: Node<Item> = { children: new Map(), items: [] };
  const known = new Map<string, Node<Item>>();
  function nodeOf(uri: string): Node<Item> {
    let node = root;
    for (const name of foldersOf(uri)) {
      const child = node.children.get(name) ?? { children: new Map(), items: [] };
      node.children.set(name, child);
      node = child;
    }
    return node;
  }
  for (const item of items) {
    // Most items share all that comes before their last slash.
    const start = item.key.slice(0, item.key.lastIndexOf('/') + 1) || item.key;
    const node = known.get(start) ?? nodeOf(start);
    known.set(start, node);
    node.items.push(item);
  }
  return toFolder(root, '', '');
}
