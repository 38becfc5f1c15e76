import { truncate } from '#shared/format.ts';
import { asObject, type JsonObject, own } from '#shared/json.ts';
import { SKILLS_EXTENSION } from '#shared/skills.ts';

const MOST_SHOWN = 50;
const UNUSED = 'declared, and not used by the workbench';

const NOTES: Record<string, string> = {
  'io.modelcontextprotocol/ui': 'Apps',
  'io.modelcontextprotocol/tasks': 'Tasks',
  [SKILLS_EXTENSION]: 'Skills',
  'io.modelcontextprotocol/oauth-client-credentials': 'Sign-in with client credentials',
  'io.modelcontextprotocol/enterprise-managed-authorization': 'Enterprise sign-in',
  'io.modelcontextprotocol/events': `Events: ${UNUSED}`,
};

/** The extensions that a server declares, if any. */
export function extensionsIn({ extensions, events }: JsonObject) {
  const declared = Object.keys(asObject(extensions)).map((name) => [name, own(NOTES, name) ?? UNUSED]);
  if (events != null) declared.unshift(['capabilities.events', `Events in ChatGPT's form: ${UNUSED}`]);
  if (declared.length === 0) return undefined;
  return declared.slice(0, MOST_SHOWN).map(([name = '', note]) => (
    <p key={name + note}>
      <code>{truncate(name, 200)}</code> <span className="soft">{note}</span>
    </p>
  ));
}
