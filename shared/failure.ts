/** Who is at fault. */
export type Side = keyof typeof SIDE_LABELS;

export const SIDE_LABELS = {
  arguments: 'Your arguments',
  tool: 'The tool',
  protocol: 'The protocol',
  process: 'The process',
  network: 'The network',
  'sign-in': 'The sign-in',
  model: 'The model',
  configuration: 'The configuration',
  workbench: 'The workbench',
};

export const SIDES = Object.keys(SIDE_LABELS) as Side[];

export interface Failure {
  side: Side;
  message: string;
  /** What to do about it. */
  hint?: string;
  /** The last lines that the process wrote. */
  stderr?: string[];
  /** What the compiler said, when the server never got to run. */
  buildErrors?: string[];
  /** The requests that were left unanswered. */
  inFlight?: string[];
  httpStatus?: number;
  /** How long a model's endpoint asks to be left alone. */
  retryAfterMs?: number;
  /** What the server asked, and nobody answered. */
  question?: { message: string; schema?: unknown; url?: string };
}

export class Fault extends Error {
  readonly failure: Failure;

  constructor(side: Side, message: string, details?: Omit<Failure, 'side' | 'message'>) {
    super(message);
    this.failure = { ...details, side, message };
  }

  static from({ side, message, ...details }: Failure): Fault {
    return new Fault(side, message, details);
  }
}

/** The user called something off. It is not shown as a failure. */
export class Cancelled extends Error {
  constructor() {
    super('Cancelled');
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** What Node calls a failure of the system, such as ENOENT. */
export const codeOf = (error: unknown) => (error as { code?: string }).code ?? '';

export function orElse<Value>(fallback: Value, work: () => Value): Value {
  try {
    return work();
  } catch {
    return fallback;
  }
}

export const failureOf = (error: unknown, side: Side = 'workbench'): Failure =>
  error instanceof Fault ? error.failure : { side, message: messageOf(error) };

/** Something wrong with a value, placed by a JSON Pointer. */
export interface Issue {
  pointer: string;
  message: string;
}

export interface SchemaVerdict {
  issues: Issue[];
  /** Why the value could not be checked, when the schema itself is at fault. */
  schemaProblem?: string;
}

/** Said of a field when the value does not tell which branch of a union is meant. */
export const REQUIRED_IN_A_VARIANT = 'is required in one of the variants';

export const describeIssue = ({ pointer, message }: Issue) => `${pointer || 'The value'} ${message}`;

export interface Problem {
  code: string;
  level: 'error' | 'warning' | 'info';
  message: string;
}
