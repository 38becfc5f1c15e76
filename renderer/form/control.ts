import { createContext } from 'react';
import { createStore } from 'zustand';
import type { Issue } from '#shared/failure.ts';
import type { Json } from '#shared/json.ts';
import type { Shape } from '#shared/schema/shape.ts';

/**
 * Undefined is "omitted", which differs from empty and from null.
 * A control keeps what is being typed to itself, so it is mounted anew when its value changes from outside.
 */
export interface ControlProps<Kind extends Shape['kind'] = Shape['kind']> {
  shape: Shape & { kind: Kind };
  value: Json | undefined;
  onChange(value: Json | undefined): void;
  /** False in an array or a map, where a value cannot be left out. */
  canOmit: boolean;
  /** It stands under the picker of a union. */
  isBranch?: boolean;
  name: string;
  pointer: string;
  /** For the element that takes the input. */
  aria: { id?: string; 'aria-labelledby'?: string; 'aria-describedby'?: string; 'aria-invalid'?: boolean };
}

/** The kinds of value whose parts have fields of their own. */
export const GROUPS = ['array', 'object', 'union'];

/** What is wrong with the values. In a store, so that a new issue redraws only its own field. */
export const IssuesContext = createContext(createStore<Issue[]>(() => []));
