import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Json } from '../json.ts';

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

export function positionAt(text: string, offset: number): Position {
  const before = text.slice(0, offset);
  return { line: before.split('\n').length, column: offset - before.lastIndexOf('\n') };
}

/** Reads JSON with comments and trailing commas. Text that holds no value gives undefined. */
export function parseJsoncTree(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return tree;
  const reason = printParseErrorCode(first.error).replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  throw new JsoncError(reason, positionAt(text, first.offset));
}

export function parseJsonc(text: string): Json | undefined {
  const tree = parseJsoncTree(text);
  return tree && getNodeValue(tree);
}
