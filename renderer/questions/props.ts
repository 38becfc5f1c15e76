import type { Answer, Question, QuestionKind } from '#shared/questions.ts';

export interface QuestionProps<Kind extends QuestionKind> {
  question: Question<Kind>;
  /** Null refuses. */
  answer(answer: Answer<Kind> | null): void;
}
