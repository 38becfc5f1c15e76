import { Cancelled } from '#shared/failure.ts';
import type { Answer, PendingQuestion } from '#shared/questions.ts';
import type { Ask, HostServices } from '../services.ts';
import { type Deferred, deferred, unlessAborted } from '../waiting.ts';

/** Questions for the window. They are host state, so a reload of the window shows them again. */
export class PendingQuestions {
  private readonly waiting = new Map<number, Deferred<Answer>>();
  private lastId = 0;

  constructor(private readonly publish: HostServices['publish']) {}

  readonly ask: Ask = async (question, signal) => {
    const id = ++this.lastId;
    const answer = deferred<Answer>();
    this.waiting.set(id, answer);
    this.publish({ questions: { [id]: { ...question, id } as PendingQuestion } });
    try {
      return (await unlessAborted(answer.promise, signal)) as never;
    } finally {
      this.waiting.delete(id);
      this.publish({ questions: { [id]: null } });
    }
  };

  /** Null refuses. */
  answer(id: number, answer: Answer | null): void {
    if (answer) this.waiting.get(id)?.resolve(answer);
    else this.waiting.get(id)?.reject(new Cancelled());
  }
}
