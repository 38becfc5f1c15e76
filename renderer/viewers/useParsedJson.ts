import { startTransition, useEffect, useMemo, useState } from 'react';
import { type Json, type JsonPath, parseJson, tryParseJson } from '#shared/json.ts';
import JsonWorker from './json.worker.ts?worker';
import { addPiece, type Piece } from './json-pieces.ts';

/** Parsing more than this at once would be felt. */
const LONGEST_AT_ONCE = 2 ** 21;

/** Without a value, the text is not JSON. */
type Parsed = { value?: Json };

/** Parses text that is given in parts. A long one goes to a worker, and is undefined until it is back. */
export function useParsedJson(parts: string[] | undefined): Parsed | undefined {
  const isLong = (parts?.reduce((length, part) => length + part.length, 0) ?? 0) > LONGEST_AT_ONCE;
  const short = useMemo(
    () => (parts && !isLong ? { value: tryParseJson(parts.join('')) } : undefined),
    [parts, isLong],
  );
  const [long, setLong] = useState<Parsed & { of: string[] }>();

  useEffect(() => {
    if (!parts || !isLong) return;
    const worker = new JsonWorker();
    const root: Json[] = [];
    worker.onmessage = ({ data }: MessageEvent<Piece | { path: JsonPath; json: string } | null>) => {
      if (data) return addPiece(root, 'json' in data ? { path: data.path, part: parseJson(data.json) } : data);
      worker.terminate();
      startTransition(() => setLong({ of: parts, value: root[0] }));
    };
    // Then the text is shown as it is.
    worker.onerror = () => setLong({ of: parts });
    void (async () => {
      for (const part of [...parts, null]) {
        await scheduler.yield();
        worker.postMessage(part);
      }
    })();
    return () => worker.terminate();
  }, [parts, isLong]);

  return short ?? (long?.of === parts ? long : undefined);
}
