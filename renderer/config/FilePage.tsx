import './config.css';
import { Save } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { FORMATS } from '#shared/config/formats.ts';
import { editorSchema } from '#shared/config/json-schema.ts';
import type { FileCheck } from '#shared/contract.ts';
import type { ServerView } from '#shared/state.ts';
import { JsonEditor, type Lens } from '../editor/JsonEditor.tsx';
import { request } from '../host/request.ts';
import { stateLabel, useHost, useRequest, wantsSignIn } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { FailureCard, Note } from '../ui/Callout.tsx';
import { useAttempt, useStable } from '../ui/hooks.ts';
import { applicableTo, attempt, runCommand, ShortcutHint } from '../window/commands.tsx';
import { changeFile, saveFile, syncFile, useFiles, useFileTarget } from './files.ts';

const LENS_COMMANDS = {
  startServer: 'Start',
  debugServer: 'Debug',
  stopServer: 'Stop',
  restartServer: 'Restart',
  enableServer: 'Enable',
  signIn: 'Sign In',
  signOut: 'Sign Out',
} as const;

function lensesFor(
  file: string,
  { serverId, line, hasSecret }: FileCheck['servers'][number],
  server: ServerView | undefined,
): Lens[] {
  if (!server) return [];
  // What is on screen is what should run.
  const afterSaving = (action: () => unknown) => () => attempt(async () => (await saveFile(file)) && action());
  const commands = (Object.keys(LENS_COMMANDS) as (keyof typeof LENS_COMMANDS)[]).filter(
    (id) =>
      applicableTo(id, server) &&
      (id !== 'signIn' || !applicableTo('signOut', server) || wantsSignIn(server)) &&
      (id !== 'restartServer' || !applicableTo('startServer', server)),
  );
  const moveSecrets = afterSaving(() => request('servers.moveSecrets', { serverId }));
  return [
    { line, title: stateLabel(server), run: () => runCommand('showServer', serverId) },
    ...commands.map((id) => ({
      line,
      title: LENS_COMMANDS[id],
      run: id === 'stopServer' ? () => runCommand(id, serverId) : afterSaving(() => runCommand(id, serverId)),
    })),
    ...(hasSecret ? [{ line, title: 'Move secret into an input', run: moveSecrets }] : []),
  ];
}

export default function FilePage({ file }: { file: string }) {
  const revision = useHost((state) => state.configRevision);
  const servers = useHost((state) => state.servers);
  const edited = useFiles((files) => files[file]);
  const target = useFileTarget();
  const reading = useAttempt();
  const sync = useStable((_revision: number) => reading.attempt(() => syncFile(file), { overlapping: true }));
  useEffect(() => void sync(revision), [revision, sync]);
  const { latest: check } = useRequest('files.check', edited ? { file, text: edited.text } : null, revision);
  const schema = useMemo(
    () => edited?.schema ?? JSON.stringify(editorSchema(edited?.format)),
    [edited?.schema, edited?.format],
  );
  const accounts = useHost((state) => state.accounts);
  // biome-ignore lint/correctness/useExhaustiveDependencies: Sign Out applies only while there is an account
  const lenses = useMemo(
    () => check?.servers.flatMap((found) => lensesFor(file, found, servers[found.serverId])),
    [check, servers, file, accounts],
  );
  const line =
    target.file === file
      ? (target.line ?? check?.servers.find(({ serverId }) => serverId === target.serverId)?.line)
      : undefined;
  const [revealed, setRevealed] = useState<{ line: number }>();
  // Once only: the line moves as the user types, and the caret must not follow it.
  useEffect(() => {
    if (line === undefined) return;
    setRevealed({ line });
    useFileTarget.setState({}, true);
  }, [line]);

  if (reading.failure) {
    return (
      <div className="padded">
        <FailureCard failure={reading.failure} />
      </div>
    );
  }
  if (!edited) return null;
  const { text, base, onDisk, failure } = edited;
  const resolutions = (
    <>
      <Button onClick={() => changeFile(file, { text: onDisk, base: onDisk })}>Load Theirs</Button>
      <Button
        onClick={() => {
          changeFile(file, { base: onDisk });
          void saveFile(file);
        }}
      >
        Overwrite with Mine
      </Button>
    </>
  );
  return (
    <div className="pane">
      <div className="bar">
        <h1 className="file-path mono soft ellipsis grow">{file}</h1>
        <span className="soft" role="status">
          {text !== base && 'Unsaved'}
        </span>
        <Button icon={Save} disabled={text === base} onClick={() => saveFile(file)}>
          Save <ShortcutHint of="saveFile" />
        </Button>
      </div>
      {(onDisk !== base || failure) && (
        <div className="item-held">
          {onDisk === base && failure ? (
            <FailureCard failure={failure} />
          ) : (
            <Note level="warning" actions={resolutions}>
              Another program changed this file while you were editing it. Nothing has been overwritten.
            </Note>
          )}
        </div>
      )}
      <JsonEditor
        label="Configuration file"
        text={text}
        isPlain={edited.format !== undefined && FORMATS[edited.format].language !== 'json'}
        schema={schema}
        problems={check?.problems}
        lenses={lenses}
        revealed={revealed}
        onChange={(next) => changeFile(file, { text: next })}
      />
    </div>
  );
}
