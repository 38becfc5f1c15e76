import './config.css';
import type { ComponentProps } from 'react';
import type { RunOn, Transport } from '#shared/config/definition.ts';
import { readEntry } from '#shared/config/entry.ts';
import { mayHoldSecret, movesForSecret } from '#shared/config/secrets.ts';
import type { ServerFields } from '#shared/contract.ts';
import { asObject } from '#shared/json.ts';
import type { ServerView } from '#shared/state.ts';
import { request } from '../host/request.ts';
import { useHost, useRequest } from '../host/state.ts';
import { forgetUnsent, useUnsent } from '../host/unsent.ts';
import { Button } from '../ui/Button.tsx';
import { FailureCard, Note } from '../ui/Callout.tsx';
import { useAttempt } from '../ui/hooks.ts';
import { Form, Labelled, Select, TextInput } from '../ui/inputs.tsx';
import { type Pair, PairsEditor } from '../ui/PairsEditor.tsx';
import { PageFrame } from '../ui/page.tsx';
import { CommandButton } from '../window/commands.tsx';
import { closeTabs, pageId } from '../window/tabs.ts';
import { DestinationPicker, useDestination } from './DestinationPicker.tsx';
import { type FormValues, fromValues, mergeValues, toValues } from './server-form.ts';

const TYPES: Record<Transport, string> = {
  stdio: 'A command (stdio)',
  http: 'An address (HTTP)',
  sse: 'An address (SSE only)',
};
const PLACES: Record<RunOn['kind'], string> = {
  local: 'This machine',
  ssh: 'Another machine, through ssh',
  docker: 'A running container, through docker exec',
  wsl: 'WSL, on Windows',
  devcontainer: "The folder's dev container",
};

const isSecret = ({ name, value }: Pair) => mayHoldSecret(name) && !value?.includes('${');

function isMoving({ source }: ServerView, shown: ServerFields, form: FormValues): boolean {
  try {
    return movesForSecret(source, readEntry(asObject(shown)), readEntry(asObject(fromValues(form).fields)));
  } catch {
    // The form is not complete yet.
    return false;
  }
}

const Row = (props: ComponentProps<typeof Labelled>) => <Labelled className="form-row" {...props} />;

function PairsRow(props: ComponentProps<typeof PairsEditor>) {
  return (
    <div className="form-row">
      <span className="soft">{props.label}</span>
      <PairsEditor {...props} />
    </div>
  );
}

/** `shown` is what the file holds now. Whatever the user has not changed follows it. */
function ServerForm({ server, shown }: { server?: ServerView; shown: ServerFields }) {
  const tabId = pageId({ type: 'form', serverId: server?.id });
  const theirs = toValues(shown, server);
  const [edit, setEdit] = useUnsent(tabId, 'edit', { base: theirs, mine: theirs });
  const { values: form, conflicts } = mergeValues({ ...edit, theirs }, 'mine');
  const isInConflict = conflicts.length > 0;
  const set = (change: Partial<FormValues>) =>
    setEdit({ base: isInConflict ? edit.base : theirs, mine: { ...form, ...change } });
  const settle = (winner: 'mine' | 'theirs') =>
    setEdit({ base: theirs, mine: mergeValues({ ...edit, theirs }, winner).values });
  const [destination, setDestination] = useDestination(tabId);
  const { attempt, failure, isBusy } = useAttempt();
  const text = (field: 'name' | 'command' | 'url' | 'target', placeholder: string) => (
    <TextInput
      required={field !== 'target' || form.place !== 'wsl'}
      placeholder={placeholder}
      value={form[field]}
      onChange={(value) => set({ [field]: value })}
    />
  );
  const choice = (field: 'type' | 'place', options: Record<string, string>) => (
    <Select
      options={Object.entries(options).map(([value, label]) => ({ value, label }))}
      value={form[field]}
      onChange={(value) => set({ [field]: value })}
    />
  );
  const namedPairs = (field: 'env' | 'headers', label: string, noun: string) => (
    <PairsRow
      label={label}
      noun={noun}
      hasNames
      isSecret={isSecret}
      pairs={form[field]}
      onChange={(pairs) => set({ [field]: pairs })}
    />
  );
  const close = () => {
    forgetUnsent(tabId);
    closeTabs(({ id }) => id === tabId);
  };
  async function save() {
    if (server)
      await request('servers.edit', {
        ...fromValues(form),
        serverId: server.id,
        shown: { name: server.name, fields: shown, runOn: server.runOn },
      });
    else await request('servers.create', { ...fromValues(form), destination });
    close();
  }
  const resolutions = (
    <>
      <Button onClick={() => settle('theirs')}>Load Theirs</Button>
      <Button onClick={() => settle('mine')}>Keep Mine</Button>
    </>
  );

  return (
    <Form className="stack server-form" onSubmit={() => attempt(save)}>
      <Row label="Name">{text('name', 'camelCase')}</Row>
      <Row label="Type">{choice('type', TYPES)}</Row>
      {form.type === 'stdio' ? (
        <>
          <Row label="Command">{text('command', 'node')}</Row>
          <PairsRow label="Arguments" noun="Argument" pairs={form.args} onChange={(args) => set({ args })} />
          {namedPairs('env', 'Environment', 'Variable')}
          <Row label="Runs on">{choice('place', PLACES)}</Row>
          {form.place === 'ssh' && <Row label="Host">{text('target', 'user@host, or a name from ~/.ssh/config')}</Row>}
          {form.place === 'docker' && <Row label="Container">{text('target', 'its name or id')}</Row>}
          {form.place === 'wsl' && <Row label="Distribution">{text('target', 'the default one')}</Row>}
        </>
      ) : (
        <>
          <Row label="URL">{text('url', 'https://example.com/mcp')}</Row>
          {namedPairs('headers', 'Headers', 'Header')}
        </>
      )}
      <PairsRow
        label="Restart on save"
        noun="File pattern"
        example="src/**/*.js"
        pairs={form.watch}
        onChange={(watch) => set({ watch })}
      />
      <p className="soft">
        A secret that you type goes to the keychain, and the file gets an input in its place. Comments and other fields
        stay as they are.
      </p>
      {server && isMoving(server, shown, form) && (
        <Note level="warning">
          .mcp.json cannot keep a secret, so saving moves this server to .vscode/mcp.json, which only VS Code and the
          workbench read. To leave it where it is, write {'${NAME}'} and set that variable in your environment.
        </Note>
      )}
      {isInConflict && !isBusy ? (
        <Note level="warning" actions={resolutions}>
          Changed both here and in the file: {conflicts.join(', ')}. Nothing has been overwritten.
        </Note>
      ) : (
        failure && <FailureCard failure={failure} />
      )}
      <div className="row">
        {server ? (
          <CommandButton look="quiet" command="showConfiguration" serverId={server.id} label="Open the JSON" />
        ) : (
          <DestinationPicker value={destination} onChange={setDestination} />
        )}
        <span className="grow" />
        <Button onClick={close}>Cancel</Button>
        <Button look="primary" type="submit" disabled={isInConflict}>
          {server ? 'Save' : 'Add and Start'}
        </Button>
      </div>
    </Form>
  );
}

export default function ServerFormPage({ serverId }: { serverId?: string }) {
  const server = useHost((state) => state.servers[serverId ?? '']);
  const revision = useHost((state) => state.configRevision);
  const { value: shown, failure } = useRequest('servers.fields', serverId ? { serverId } : null, revision);
  return (
    <PageFrame title={serverId ? `Edit ${server?.name ?? 'server'}` : 'New server'}>
      {failure && <FailureCard failure={failure} />}
      {!serverId && <ServerForm shown={{ type: 'stdio' }} />}
      {shown && server && <ServerForm server={server} shown={shown} />}
    </PageFrame>
  );
}
