import type { DatabaseSync } from 'node:sqlite';
import type { ConversationSummary } from '#shared/chat.ts';
import { inTransaction, statements } from './database.ts';

export function chatTable(database: DatabaseSync) {
  const sql = statements(database);
  return {
    conversations: () =>
      sql(
        'SELECT id, title, updatedAt FROM conversations ORDER BY updatedAt DESC',
      ).all() as unknown as ConversationSummary[],
    messages: (conversationId: string) =>
      sql('SELECT message FROM messages WHERE conversationId = ? ORDER BY id')
        .all(conversationId)
        .map(({ message }) => String(message)),
    saveMessage: ({ id: conversationId, title, updatedAt }: ConversationSummary, id: number, message: string) =>
      inTransaction(database, () => {
        sql('REPLACE INTO conversations VALUES (?, ?, ?)').run(conversationId, title, updatedAt);
        sql('REPLACE INTO messages VALUES (?, ?, ?)').run(conversationId, id, message);
      }),
    deleteConversation: (id: string) =>
      inTransaction(database, () => {
        sql('DELETE FROM messages WHERE conversationId = ?').run(id);
        sql('DELETE FROM conversations WHERE id = ?').run(id);
      }),
  };
}
