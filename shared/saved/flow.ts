import * as z from 'zod/mini';
import type { ListKind } from '../mcp.ts';
import { type AppFields, appFields } from './app-actions.ts';
import { SECTIONS, type Section } from './format.ts';

/** What saving some runs will do. A step is known by its place, and no text holds a secret. */
export interface FlowPlan {
  /** A name that no saved call of the project has, or that of the one that is added to. */
  name: string;
  /** Each step's tool, prompt or URI. Those before `firstNew` are in the file already. */
  keys: string[];
  firstNew: number;
  /** Values that are sent, and that an earlier step's answer gave. */
  links: { step: number; field: string; from: number; example: string }[];
  /** What changes by itself, and is left out unless it is declined. */
  offers: { key: string; step: number; field: string; what: string; example: string }[];
  warnings: string[];
}

const stepPlace = z.strictObject({ section: z.enum(SECTIONS), index: z.int() });
export type StepPlace = z.infer<typeof stepPlace>;

/** What a server says besides its answer. The text is a URI, a method or a part of a line. */
const said = z.strictObject({ kind: z.enum(['update', 'notification', 'progress', 'log']), text: z.string() });
export type Said = z.infer<typeof said>;

const { result: _, streaming: __, ...shownFields } = appFields;
/** An App as the window shows it, with what was recorded in it. */
export const shownApp = z.strictObject({
  ...shownFields,
  /** JSON text, in place of a call. Without a result, the arguments are still streaming. */
  staged: z.optional(z.strictObject({ arguments: z.string(), result: z.optional(z.string()) })),
});
export type ShownApp = z.infer<typeof shownApp>;

/** A preview state of a saved call. */
export interface KeptState extends Pick<AppFields, 'theme' | 'size' | 'locale' | 'mode'> {
  name: string;
  file: string;
  /** Undefined if its step calls the tool. */
  staged: ShownApp['staged'];
}

/** A change that the page of a saved call makes to its file. */
export const savedEdit = z.union([
  z.strictObject({ type: z.literal('move'), at: stepPlace, to: z.enum(SECTIONS) }),
  z.strictObject({ type: z.literal('remove'), at: stepPlace }),
  z.strictObject({ type: z.literal('remove action'), at: stepPlace, action: z.int() }),
  z.strictObject({ type: z.literal('expect'), at: stepPlace, said: z.array(said) }),
  z.strictObject({ type: z.literal('unexpect'), at: stepPlace, path: z.array(z.union([z.string(), z.int()])) }),
  z.strictObject({
    type: z.literal('options'),
    shareServer: z.boolean(),
    env: z.record(z.string(), z.nullable(z.string())),
  }),
]);
export type SavedEdit = z.infer<typeof savedEdit>;

/** A step as its page shows it. JSON is text. */
export interface StepSummary {
  section: Section;
  index: number;
  id?: string;
  kind: ListKind;
  key: string;
  isSubscription: boolean;
  arguments: string;
  answers: string[];
  /** In words. */
  expects: string[];
  /** What it must send, with the place of each in its `expect`. */
  sends: { words: string; path: (string | number)[] }[];
  ignored: string[];
  /** In words, if the step goes on into its App. */
  app?: { look: string; actions: string[] };
  /** The first values of the snapshot, if there is one. */
  fields?: { pointer: string; value: string }[];
}

export interface CallSummary {
  shareServer: boolean;
  env: Record<string, string | null>;
  steps: StepSummary[];
}
