import { useMemo, useState } from 'react';
import { estimateTokens, formatCount, formatDuration, plural } from '#shared/format.ts';
import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  mapJsonStrings,
  pointerSegment,
  tryParseJson,
} from '#shared/json.ts';
import { fileNameOf } from '#shared/links.ts';
import { opened } from '#shared/saved/snapshot.ts';
import { sameJson } from '#shared/schema/values.ts';
import { sourcePlacesIn } from '#shared/source-places.ts';
import { Button, ExternalLink, LinkButton } from '../ui/Button.tsx';
import { SpeakerContext } from '../ui/LinkedText.tsx';
import { openPage } from '../window/tabs.ts';
import { BinaryBlock, JsonBlock, startsLikeJson, TextBlock } from './blocks.tsx';
import { At } from './copying.tsx';
import { textParts } from './json-pieces.ts';

export function ResourceContents({ contents, title = 'Resource' }: { contents: JsonObject; title?: string }) {
  const [uri, mimeType] = [asString(contents.uri), asString(contents.mimeType)];
  const frame = { title, mimeType, name: fileNameOf(uri), detail: [uri, mimeType].filter(Boolean).join(' · ') };
  if (typeof contents.text === 'string')
    return (
      <At path="/text">
        <TextBlock {...frame} text={contents.text} parts={textParts.get(contents)} />
      </At>
    );
  if (typeof contents.blob === 'string')
    return (
      <At path="/blob">
        <BinaryBlock {...frame} base64={contents.blob} />
      </At>
    );
  return <JsonBlock title="Malformed resource" value={contents} />;
}

function ResourceLink({ link, uri, serverId }: { link: JsonObject; uri: string; serverId: string }) {
  const name = asString(link.title) ?? asString(link.name) ?? uri;
  const open = () => openPage({ type: 'item', item: { serverId, kind: 'resources', key: uri }, title: name });
  const summary = (
    <div className="block-body">
      <LinkButton onClick={open}>{name}</LinkButton>
      <p className="mono soft plain-text">
        <ExternalLink url={uri} />
      </p>
      <p className="plain-text">{asString(link.description)}</p>
    </div>
  );
  return <JsonBlock title="Link" detail={asString(link.mimeType)} value={link} summary={summary} />;
}

interface ContentBlockProps {
  block: Json | undefined;
  serverId: string;
  /** Who says it, in a prompt. */
  role?: string;
  startsFolded?: boolean;
}

/** One block of a result. Whatever is malformed or unknown is shown as JSON, never dropped. */
export function ContentBlock({ block: raw, serverId, role, startsFolded }: ContentBlockProps) {
  const block = asObject(raw);
  const { type, text, data, uri, resource } = block;
  const { audience } = asObject(block.annotations);
  const mimeType = asString(block.mimeType);
  const detail = [mimeType, Array.isArray(audience) && `for ${audience.map(asString).join(' and ')}`]
    .filter(Boolean)
    .join(' · ');
  if (type === 'text' && typeof text === 'string')
    return (
      <At path="/text">
        <TextBlock
          title={role ?? 'Text'}
          detail={detail}
          text={text}
          parts={textParts.get(block)}
          startsFolded={startsFolded}
        />
      </At>
    );
  if ((type === 'image' || type === 'audio') && typeof data === 'string') {
    return (
      <At path="/data">
        <BinaryBlock
          title={role ?? (type === 'image' ? 'Image' : 'Audio')}
          detail={detail}
          name={type}
          mimeType={mimeType}
          base64={data}
        />
      </At>
    );
  }
  if (type === 'resource')
    return (
      <At path="/resource">
        <ResourceContents title={role} contents={asObject(resource)} />
      </At>
    );
  if (type === 'resource_link' && typeof uri === 'string')
    return <ResourceLink link={block} uri={uri} serverId={serverId} />;
  return <JsonBlock title={role ?? 'Unknown block'} detail={asString(type)} value={raw ?? null} />;
}

const BLOCKS_AT_A_TIME = 30;
const COMPARED_LENGTH = 20_000;

/** Servers are told to repeat structured content as text. Such a copy starts folded. */
function repeatsStructured({ content, structuredContent }: JsonObject): boolean {
  const only = asObject(asArray(content).length === 1 && asArray(content)[0]);
  const text = textParts.get(only)?.[0] ?? asString(only.text);
  if (text === undefined || structuredContent === undefined || !startsLikeJson(text)) return false;
  return text.length > COMPARED_LENGTH || sameJson(tryParseJson(text), structuredContent);
}

function cacheHint({ ttlMs, cacheScope }: JsonObject): string | undefined {
  if (typeof ttlMs !== 'number') return undefined;
  const who = cacheScope === 'public' ? 'Any cache' : 'A private cache';
  return ttlMs > 0
    ? `${who} may keep this for ${formatDuration(ttlMs)}. The workbench always reads anew.`
    : 'The server asks that this is not cached.';
}

function tokenEstimate(messages: Json[]): string {
  const texts = messages
    .map((message) => asObject(asObject(message).content))
    .map((block) => asString(block.text ?? asObject(block.resource).text) ?? '');
  const tokens = estimateTokens(texts.reduce((sum, text) => sum + text.length, 0));
  return `${plural(messages.length, 'message')}, with an estimated ${plural(tokens, 'token')} of text.`;
}

function Parts({ result, serverId }: { result: JsonObject; serverId: string }) {
  const [shown, setShown] = useState(BLOCKS_AT_A_TIME);
  const isRepeated = useMemo(() => repeatsStructured(result), [result]);
  const { content, contents, messages, structuredContent, _meta, isError: _, resultType: __, ...others } = result;
  const parts = [content, contents, messages].find(Array.isArray);
  const renderPart = (part: Json, key: number) => {
    if (parts === contents)
      return (
        <At key={key} path={`/contents/${key}`}>
          <ResourceContents contents={asObject(part)} />
        </At>
      );
    if (parts === content)
      return (
        <At key={key} path={`/content/${key}`}>
          <ContentBlock block={part} serverId={serverId} startsFolded={isRepeated} />
        </At>
      );
    return (
      <At key={key} path={`/messages/${key}/content`}>
        <ContentBlock block={asObject(part).content} role={asString(asObject(part).role)} serverId={serverId} />
      </At>
    );
  };
  if (!parts) return <JsonBlock title="Result" value={result} />;
  const structured = structuredContent !== undefined && (
    <At path="/structuredContent">
      <JsonBlock title="Structured content" value={structuredContent} />
    </At>
  );
  const note = cacheHint(result) ?? (parts === messages ? tokenEstimate(parts) : undefined);
  const rest = { ...others, ...(_meta !== undefined && { _meta }) };
  return (
    <>
      {note && <p className="soft">{note}</p>}
      {isRepeated && structured}
      {parts.slice(0, shown).map(renderPart)}
      {parts.length > shown && (
        <Button onClick={() => setShown(shown + BLOCKS_AT_A_TIME)}>
          Show more of {formatCount(parts.length)} blocks
        </Button>
      )}
      {!isRepeated && structured}
      {parts.length === 0 && !structured && <p className="soft">The result has no content.</p>}
      {Object.keys(rest).length > 0 && (
        <JsonBlock title="Metadata" detail={Object.keys(rest).join(', ')} value={rest} startsFolded />
      )}
    </>
  );
}

const MOST_STACKS = 3;

/** A stack inside an error's JSON is hard to read in a tree, and cannot be clicked there. */
function Stacks({ within }: { within: Json | undefined }) {
  const stacks = useMemo(() => {
    const found = new Map<string, string>();
    const search = (value: Json | undefined, above: string) =>
      mapJsonStrings(value, (text, name, path) => {
        if (found.size >= MOST_STACKS || text.length > COMPARED_LENGTH) return text;
        const [place, inside] = [above + path.map(pointerSegment).join(''), opened(text)];
        const isShownAsText = name === 'text' && above === '' && path[0] === 'content';
        if (inside !== text) search(inside, place);
        else if (!isShownAsText && sourcePlacesIn(text).length > 0 && !found.has(text)) found.set(text, place);
        return text;
      });
    search(within, '');
    return [...found];
  }, [within]);
  return stacks.map(([text, path]) => (
    <At key={path} path={path}>
      <TextBlock title="Stack" detail={path} text={text} rawFirst />
    </At>
  ));
}

/** A response, drawn by what it holds. */
export function ResultView({ response, serverId }: { response: Json | undefined; serverId: string }) {
  const { result, error } = asObject(response);
  const failed = useMemo(() => (error != null ? { error } : asObject(result).isError ? result : null), [result, error]);
  return (
    <SpeakerContext value={serverId}>
      {error != null ? (
        <At path="/error">
          <JsonBlock title="Error" value={error} />
        </At>
      ) : isObject(result) ? (
        <Parts result={result} serverId={serverId} />
      ) : (
        <JsonBlock title="Response" value={response ?? null} />
      )}
      <Stacks within={failed} />
    </SpeakerContext>
  );
}
