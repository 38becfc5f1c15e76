import type { Handlers } from '#shared/contract.ts';
import { stringifyJson } from '#shared/json.ts';
import type { WindowContext } from './context.ts';

const DRAFT_KEY = 'chat-draft';

export function chatHandlers({ host: { models, servers }, chat, store, drafts }: WindowContext) {
  return {
    'chat.send': ({ text }) => models.learnKeys().then(() => chat.send(text)),
    'chat.draft': () => drafts.get(DRAFT_KEY),
    'chat.keepDraft': ({ text }) => models.learnKeys().then(() => drafts.put(DRAFT_KEY, text)),
    'chat.answer': ({ text, call }) => models.learnKeys().then(() => chat.answerForModel(text, call)),
    'chat.use': ({ arguments: text, ...item }) => models.learnKeys().then(() => chat.use(item, text)),
    'chat.preview': ({ text }) => models.learnKeys().then(() => chat.preview(text)),
    'chat.resume': () => chat.resume(),
    'chat.stop': () => chat.stop(),
    'chat.takeRun': ({ id }) => chat.takeRun(id),
    'chat.attachment': ({ key }) => chat.attachmentText(key),
    'chat.detach': ({ key }) => chat.detach(key),
    'chat.open': ({ id }) => chat.open(id),
    'chat.delete': ({ id }) => chat.delete(id),
    'chat.conversations': () => store.remote.conversations(),
    'chat.tools': () => chat.tools(),
    'chat.toolTotals': () => chat.toolTotals(),
    'chat.pick': ({ serverId, ...pick }) => chat.pick(serverId, pick),
    async 'skills.open'({ serverId, key, file, isExact }) {
      const server = servers.get(serverId);
      const { openSkill } = await import('../../host/skills/skills.ts');
      const { verified: _, ...opened } = await openSkill(server, key, file);
      if (opened.faults.length > 0) chat.withdrawSkill(serverId, key);
      return stringifyJson(isExact ? opened : server.secrets.hide(opened));
    },
    'skills.attach': ({ serverId, key, file }) => models.learnKeys().then(() => chat.attachSkill(serverId, key, file)),
    'models.add': (given) => chat.addModels(given),
    'models.refresh': ({ id }) => models.refresh(id),
    'models.remove': ({ id }) => models.remove(id),
    'models.choose': ({ id }) => chat.chooseModel(id),
  } satisfies Partial<Handlers>;
}
