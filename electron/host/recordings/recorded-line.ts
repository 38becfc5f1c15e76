import * as z from 'zod/mini';
import { SIDES } from '#shared/failure.ts';
import { LIST_KINDS } from '#shared/mcp.ts';
import { TRAFFIC_KINDS } from '#shared/traffic.ts';

const [text, number] = [z.string(), z.number()];
const optional = <Shape extends z.core.$ZodShape>(shape: Shape) => z.partial(z.object(shape)).shape;
const issue = z.object({ pointer: text, message: text });
const failure = z.object({
  side: z.enum(SIDES),
  message: text,
  ...optional({ hint: text, stderr: z.array(text), inFlight: z.array(text), httpStatus: number }),
});

/** A file from someone else keeps only these fields. So its runs show no App. */
export const recordedLine = z.union([
  z.object({
    traffic: z.object({
      id: z.int(),
      time: z.int(),
      serverId: text,
      kind: z.enum(TRAFFIC_KINDS),
      summary: text,
      body: text,
      size: z.int(),
      failed: z.boolean(),
      ...optional({
        direction: z.enum(['in', 'out']),
        method: text,
        pairId: z.int(),
        durationMs: number,
        runId: z.int(),
      }),
    }),
  }),
  z.object({
    run: z.object({
      id: z.int(),
      serverId: text,
      serverName: text,
      kind: z.enum(LIST_KINDS),
      key: text,
      arguments: text,
      startedAt: number,
      status: z.enum(['running', 'ok', 'error', 'cancelled', 'interrupted']),
      ...optional({
        durationMs: number,
        size: number,
        failure,
        issues: z.array(issue),
        warning: text,
        troubles: z.array(text),
        isMasked: z.boolean(),
        answers: text,
      }),
    }),
    response: z.optional(text),
  }),
]);
