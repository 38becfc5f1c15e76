import { Paperclip, Play, RotateCw } from 'lucide-react';
import { useMemo, useState } from 'react';
import { MASK } from '#shared/config/secrets.ts';
import { formatCount, truncate } from '#shared/format.ts';
import { asArray, asObject, asString, parseJson, stringifyJson } from '#shared/json.ts';
import { type OpenedSkill, pathIn, type SkillFault, skillLabel } from '#shared/skills.ts';
import { attachSkill } from '../chat/store.ts';
import { act, canStart, isDown, useHost, useRequest } from '../host/state.ts';
import { Button, LinkButton } from '../ui/Button.tsx';
import { Callout, FailureCard, Note } from '../ui/Callout.tsx';
import { Select } from '../ui/inputs.tsx';
import { Empty, Facts, PageFrame } from '../ui/page.tsx';
import { JsonBlock } from '../viewers/blocks.tsx';
import { PathContext } from '../viewers/copying.tsx';
import { HiddenNote } from '../viewers/HiddenNote.tsx';
import { ResourceContents } from '../viewers/ResultView.tsx';
import { CommandButton } from '../window/commands.tsx';
import { openSkill, type SkillRef } from '../window/tabs.ts';

const FAULTS_SHOWN = 10;

/** A file is no part of a result that a saved call could point into. */
const noPath = () => '';

function Faults({ faults, of, shown }: { faults: SkillFault[]; of: SkillRef; shown: string }) {
  const ordered = faults.toSorted((a, b) => Number(b.uri === shown) - Number(a.uri === shown));
  return (
    <Callout level="error">
      <p>
        <strong className="error">No model is given this skill.</strong>
      </p>
      {ordered.slice(0, FAULTS_SHOWN).map(({ uri, code, message }) => (
        <p key={uri} className="plain-text">
          {message}{' '}
          {uri !== shown && code === 'skill-mismatch' && (
            <LinkButton onClick={() => openSkill({ ...of, file: uri })}>Open {pathIn(of.key, uri)}</LinkButton>
          )}
        </p>
      ))}
      {faults.length > FAULTS_SHOWN && <p>And {formatCount(faults.length - FAULTS_SHOWN)} more.</p>}
    </Callout>
  );
}

function OpenedFile({ opened, of }: { opened: OpenedSkill; of: SkillRef }) {
  const { entry, files, faults, contents } = opened;
  const shown = of.file ?? files[0] ?? of.key;
  const promised = asArray(asObject(entry).resources)
    .map(asObject)
    .find(({ uri }) => uri === shown);
  const hasFailed = (file: string) => faults.some(({ uri }) => uri === file);
  const options = [...new Set([...files, shown])].map((value) => ({
    value,
    label: truncate(pathIn(of.key, value), 80) + (hasFailed(value) ? ' (failed)' : ''),
  }));
  const picker = (
    <div className="row wrap">
      <Select aria-label="File" options={options} value={shown} onChange={(file) => openSkill({ ...of, file })} />
      {contents.length > 0 && !hasFailed(shown) && (
        <span className={`badge ${promised ? 'ok' : 'warning'}`} title={asString(promised?.digest)}>
          {promised ? 'size and digest match' : 'dynamic: no digest to check'}
        </span>
      )}
    </div>
  );
  return (
    <>
      {files.length > 0 && <Facts>{{ File: picker }}</Facts>}
      {faults.length > 0 && <Faults faults={faults} of={of} shown={shown} />}
      {opened.directoryFailure && <Note level="warning">Its folder cannot be listed. {opened.directoryFailure}</Note>}
      <PathContext value={noPath}>
        {contents.map((item, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the contents of an answer have only their order
          <ResourceContents key={`${shown} ${index}`} title="File" contents={asObject(item)} />
        ))}
      </PathContext>
      <JsonBlock key={files.length} title="Entry" name="entry" value={entry} startsFolded={files.length > 0} />
    </>
  );
}

/** A skill, and one of its files as it was just fetched and verified. */
export default function SkillPage({ skill }: { skill: SkillRef }) {
  const { serverId, key, file } = skill;
  const server = useHost((state) => state.servers[serverId]);
  const [reloads, setReloads] = useState(0);
  const [isExact, setExact] = useState(false);
  const list = server?.lists.skills;
  const isReady = server?.status.state === 'running' && !(list?.cached && list.loading);
  const fetched = useRequest(
    'skills.open',
    isReady ? { serverId, key, file, isExact } : null,
    `${server?.details?.connectedAt} ${list?.revision} ${reloads}`,
  );
  const text = fetched.latest;
  const opened = useMemo(() => (text === undefined ? undefined : (parseJson(text) as unknown as OpenedSkill)), [text]);
  if (!server) return <Empty>This server is no longer configured.</Empty>;
  const frontmatter = asObject(asObject(opened?.entry).frontmatter);
  const allowed = frontmatter['allowed-tools'];
  const isSound = fetched.isLoaded && opened?.faults.length === 0;
  const isInstructions = file === undefined || file === opened?.files[0];
  function reload() {
    act('servers.reloadLists', { serverId });
    setReloads(reloads + 1);
  }
  const actions = isDown(server) ? (
    canStart(server) && (
      <CommandButton look="primary" icon={Play} command="startServer" serverId={serverId} label="Start" />
    )
  ) : (
    <>
      <Button icon={RotateCw} onClick={reload}>
        Reload
      </Button>
      <Button look="primary" icon={Paperclip} disabled={!isSound} onClick={() => attachSkill(skill)}>
        {isInstructions ? 'Attach to Chat' : 'Attach File to Chat'}
      </Button>
    </>
  );
  const title = truncate(asString(frontmatter.name) || skillLabel(key), 200);
  return (
    <PageFrame title={title} actions={actions}>
      <Facts>
        {{
          Skill: (
            <>
              <code>{truncate(key, 2000)}</code> of {server.name}
              {opened?.isListed === false && ', which does not list it'}
            </>
          ),
          Description: truncate(asString(frontmatter.description) ?? '', 2000),
          'Asks for tools':
            allowed !== undefined && `${truncate(asString(allowed) ?? stringifyJson(allowed), 500)}. None is granted.`,
        }}
      </Facts>
      {isDown(server) && <Note level="info">Its files are fetched once the server runs.</Note>}
      {fetched.failure && <FailureCard failure={fetched.failure} />}
      {!isDown(server) && !opened && !fetched.failure && <p className="soft">Fetching…</p>}
      {(isExact || text?.includes(MASK)) && <HiddenNote isRevealed={isExact} onReveal={setExact} />}
      {opened && <OpenedFile opened={fetched.isLoaded ? opened : { ...opened, contents: [] }} of={skill} />}
    </PageFrame>
  );
}
