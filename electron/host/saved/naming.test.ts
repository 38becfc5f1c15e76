import { expect, test } from 'vitest';
import { hostWith } from '../../../e2e/support/direct-host.ts';
import { shortName } from './naming.ts';
import { SavedCalls } from './saved-calls.ts';

test.each([
  ['get-sum', 'get-sum'],
  ['list_notes', 'list_notes'],
  ['github.repos.list', 'github-repos-list'],
  ['mcp__acme_cloud_platform__getIssueLinks', 'getIssueLinks'],
  ['list_all_open_pull_requests_for_the_current_user', 'list_all_open_pull_requests_for'],
  ['getJiraProjectIssueTypesMetadataWithFields', 'getJiraProjectIssueTypesMetadata'],
  ['x'.repeat(500), 'x'.repeat(32)],
  ['天気を調べる', '天気を調べる'],
  ['aux', 'aux-call'],
  ['../..', 'call'],
])('the tool %s is saved as %s', (key, name) => {
  expect(shortName(key)).toBe(name);
});

test.each([
  ['notes://all', 'notes-all'],
  ['notes://7', 'notes'],
  ['demo://resource/static/document/architecture.md', 'document-architecture'],
  ['file:///home/ada/My%20Notes/plan.txt', 'My-Notes-plan'],
  ['orders://open/7f3a9c1e-52b4-4d0a-9e77-0c1d2e3f4a5b/items', 'open-items'],
  ['repo://{owner}/{name}/issues{?state}', 'repo-issues'],
  ['postgres://ada:swordfish@db/users?key=swordfish#top', 'db-users'],
  ['vault://keys/••••••', 'vault-keys'],
])('the resource %s is saved as %s', (uri, name) => {
  expect(shortName(uri, true)).toBe(name);
});

test('a name is not taken twice, and says that it is that of a flow', async () => {
  const host = hostWith();
  const saved = new SavedCalls(host);
  const [first, second] = [(await host.call('pid')).run.id, (await host.call('pid')).run.id];
  for (const runIds of [[first], [second], [first, second]]) await saved.save({ runIds });
  expect(host.state.savedCalls.map(({ name }) => name).sort()).toEqual(['pid', 'pid-2', 'pid-flow']);
});
