import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { type Json, parseNumber } from '../json.ts';

export interface Position {
  line: number;
  column: number;
}

export class JsoncError extends Error {
  constructor(
    reason: string,
    readonly position: Position,
  ) {
    super(`${reason} at line ${position.line}, column ${position.column}.`);
  }
}

/** Turns offsets into lines and columns. The lines are counted once, when first needed. */
export function positionsIn(text: string): (offset: number) => Position {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= [0, ...Array.from(text.matchAll(/\r\n?|\n/g), ({ 0: end, index }) => index + end.length)];
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}

/** An edit looks at its text many times in one turn, which is how long this is sure to last. */
let latest: WeakRef<{ text: string; tree: Node | undefined }> | undefined;

/** Reads JSON with comments and trailing commas. Text that holds no value gives undefined. */
export function parseJsoncTree(text: string): Node | undefined {
  const known = latest?.deref();
  if (known?.text === text) return known.tree;
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) {
    latest = new WeakRef({ text, tree });
    return tree;
  }
  const reason = printParseErrorCode(first.error).replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const found =
    first.length > 0
      ? ` (found ${JSON.stringify(/^[^\w\s]{1,3}/u.exec(text.slice(first.offset, first.offset + 6))?.[0] ?? text[first.offset])})`
      : '';
  throw new JsoncError(reason + found, positionsIn(text)(first.offset));
}

export function parseJsonc(text: string): Json | undefined {
  const tree = parseJsoncTree(text);
  return tree && getNodeValue(tree);
}

/** The same, keeping every digit of a number. */
export function parseLosslessJsonc(text: string): Json | undefined {
  const read = ({ type, value, offset, length, children = [] }: Node): Json => {
    if (type === 'array') return children.map(read);
    if (type === 'object') return Object.fromEntries(children.map(({ children: pair = [] }) => pair.map(read)));
    return type === 'number' ? parseNumber(text.slice(offset, offset + length)) : value;
  };
  const tree = parseJsoncTree(text);
  return tree && read(tree);
}
