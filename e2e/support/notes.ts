// A host with the notes server, and a flow to record on it.

import { SavedCalls } from '../../electron/host/saved/saved-calls.ts';
import { hostWith, textOf } from './direct-host.ts';
import { fixture } from './processes.ts';

const WHY = [{ elicitation: { action: 'accept', content: { reason: 'done' } } }];

export function notesHost(style) {
  const entry = (env) => ({
    command: 'node',
    args: [fixture('flow-server.mjs')],
    env: { STYLE: style, ...env },
  });
  const host = hostWith(entry({}));
  const saved = new SavedCalls(host);
  host.user.approval = (question) => ({ scope: 'once', arguments: question.arguments });
  const redefine = (env) => {
    host.place.configure({ mirror: entry(env) });
    host.servers.reload();
  };
  async function status(env) {
    if (env) redefine(env);
    await saved.run();
    return host.state.savedCalls[0].outcome.status;
  }
  /** On a database that has a note already. */
  async function record(each = async (_) => {}) {
    await host.call('add_note', { title: 'old', priority: 2 });
    const runIds = [];
    const call = async (...given) => {
      const answered = await host.call(...given);
      runIds.push(answered.run.id);
      await each(answered);
      return answered;
    };
    const [found] = /[\da-f-]{36}|\d+/.exec(textOf(await call('add_note', { title: 'milk', priority: 2 })));
    const id = style.includes('uuid') ? found : Number(found);
    await call('get_note', { id });
    await call(`notes://${id}`, {}, { kind: 'resources' });
    await call('list_notes');
    await call('delete_note', { id }, { answers: WHY });
    await call('list_notes');
    return runIds;
  }
  return { host, saved, status, record, redefine };
}
