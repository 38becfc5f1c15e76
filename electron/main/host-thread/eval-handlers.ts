import type { Handlers } from '#shared/contract.ts';
import type { WindowContext } from './context.ts';

export function evalHandlers({ evals, chat, store }: WindowContext) {
  return {
    'evals.scan': () => evals.search(),
    'evals.table': ({ file }) => evals.table(file),
    'evals.detail': ({ file, runId, key }) => evals.detail(file, runId, key),
    'evals.trial': ({ id }) => store.remote.trial(id).then((messages) => messages && JSON.parse(messages)),
    'evals.case': ({ file, place }) => evals.caseText(file, place),
    'evals.caseOfTurn': ({ messageId, serverId }) => evals.caseOfTurn(chat, messageId, serverId),
    'evals.create': ({ serverId, name, text }) => evals.create(serverId, name, text),
    'evals.put': ({ file, text, place }) => evals.put(file, text, place),
    'evals.remove': ({ file, place }) => evals.remove(file, place),
    'evals.prepare': (wanted) => evals.prepare(wanted),
    'evals.start': () => evals.runs.start(),
    'evals.cancel': () => evals.stop(),
  } satisfies Partial<Handlers>;
}
