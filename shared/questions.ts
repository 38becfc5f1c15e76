import type { Part } from './chat.ts';
import type { Destination, InputDefinition, LaunchPreview, Source } from './config/definition.ts';
import type { Failure, Issue } from './failure.ts';

export const APPROVAL_SCOPES = ['once', 'session', 'workspace', 'always'] as const;
export type ApprovalScope = (typeof APPROVAL_SCOPES)[number];

export const SAMPLING_SCOPES = ['once', 'session', 'always'] as const satisfies ApprovalScope[];

export const APPROVAL_SCOPE_LABELS: Record<ApprovalScope, string> = {
  once: 'once',
  session: 'until quit',
  workspace: 'in this workspace',
  always: 'always',
};

interface SignInTerms {
  address: string;
  issuer: string;
  scope?: string;
  tool?: 'gh' | 'az';
}

/** Everything that the host may ask a person, with the answer that lets it go on. */
export interface Dialogues {
  trust: {
    /** With a destination, the server is about to be added there, and the user may choose another. */
    question: {
      source: Source;
      launch: LaunchPreview;
      changed: boolean;
      destination?: Destination;
      /** It asks for a sandbox, and this system has none. */
      isUnconfined?: boolean;
    };
    answer: { trusted: true; destination?: Destination };
  };
  input: {
    question: { input: InputDefinition; hasKeychain: boolean; hasEarlier: boolean };
    /** `reuse` takes the answer that an earlier definition of the server was given. */
    answer: { value: string; reuse?: boolean };
  };
  elicitation: {
    /** JSON is text. */
    question: { runId?: number; message: string } & (
      | { mode: 'url'; url: string }
      | { mode: 'form'; schema: string; lastAnswer?: string }
    );
    answer: { action: 'accept' | 'decline' | 'cancel'; content?: string };
  };
  sampling: {
    /** `proposal` is a model's reply, once one has been asked. */
    question: {
      runId?: number;
      request: string;
      models: readonly { id: string; name: string }[];
      issues: Issue[];
      modelId?: string;
      scope: (typeof SAMPLING_SCOPES)[number];
      proposal?: string;
      failure?: Failure;
    };
    /** With a tool's name, the reply is its arguments as JSON. */
    answer:
      | { verdict: 'write'; reply: string; toolName?: string }
      | { verdict: 'generate'; modelId: string; scope: (typeof SAMPLING_SCOPES)[number] }
      | { verdict: 'send' }
      | { verdict: 'never' };
  };
  'sign-in': {
    /** With a tool, it is that program's token which would go to the address. */
    question: SignInTerms & { httpStatus: number; isInResult?: boolean; refusal?: Failure };
    answer: { verdict: 'send' };
  };
  client: {
    question: SignInTerms & { redirectUri: string };
    /** "send" takes the tool's token instead. */
    answer: { verdict: 'client'; clientId: string; clientSecret: string; redirectUri?: string } | { verdict: 'send' };
  };
  app: {
    question: { action: 'link' | 'download'; detail: string };
    answer: { verdict: 'send' };
  };
  /** A project's saved call names one of the user's own servers. */
  project: {
    question: { folder: string };
    answer: { verdict: 'send' };
  };
  review: {
    question: { toolName: string; parts: Part[] };
    answer: { verdict: 'send' };
  };
  approval: {
    question: { toolName: string; definition: string; arguments: string; isByApp?: boolean; hasChanged?: boolean };
    answer: { scope: ApprovalScope; wholeServer: boolean; arguments: string };
  };
}

export type QuestionKind = keyof Dialogues;
export type Question<Kind extends QuestionKind = QuestionKind> = {
  [K in Kind]: { kind: K; serverName: string } & Dialogues[K]['question'];
}[Kind];
export type Answer<Kind extends QuestionKind = QuestionKind> = Dialogues[Kind]['answer'];
export type PendingQuestion<Kind extends QuestionKind = QuestionKind> = Question<Kind> & { id: number };

export interface Approval {
  id: string;
  /** The server's source and definition, hashed. */
  fingerprint: string;
  serverId?: string;
  serverName: string;
  /** With this it is about the saved calls of that project, which may use the server. */
  project?: string;
  /** With this it is about the server's Apps, which may use that dev server. */
  devOrigin?: string;
  /** Absent when the whole server is approved. */
  tool?: string;
  /** With this it is about the server's use of a model, and not about its tools. */
  sampling?: 'during calls' | 'outside calls';
  isRefusal?: boolean;
  /** The tool also runs by itself when its server's source changes. */
  isAutomatic?: boolean;
  /** A hash of each tool that was covered when this was given. One that has changed since is not. */
  definitions?: Record<string, string>;
  scope: Exclude<ApprovalScope, 'once'>;
  workspace?: string;
}
