/** What a server's request belongs to. The signal withdraws the question. */
export interface Occasion {
  runId?: number;
  signal?: AbortSignal;
}

/** An error that goes back to the server under a code of our choosing. */
export const rpcError = (code: number, message: string) => Object.assign(new Error(message), { code });
