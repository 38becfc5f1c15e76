import './viewers.css';
import { Download } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { formatBytes, isTextType, truncate } from '#shared/format.ts';
import { type Json, stringifyJson } from '#shared/json.ts';
import { act } from '../host/state.ts';
import { Button, CopyButton, FoldButton, IconButton } from '../ui/Button.tsx';
import { lazyComponent } from '../ui/lazy.tsx';
import { codeLanguage } from './code-languages.ts';
import { CopyPathButton } from './copying.tsx';
import { JsonView } from './JsonView.tsx';
import { canRenderMarkdown, looksLikeMarkdown, Markdown, TOO_MUCH_MARKDOWN } from './Markdown.tsx';
import { MediaView } from './MediaView.tsx';
import { HexView, TextView, useParts } from './TextView.tsx';
import { useParsedJson } from './useParsedJson.ts';

export interface Saveable {
  name: string;
  content(): string;
  encoding?: 'utf8' | 'base64';
  /** Gives the file its extension. */
  mimeType?: string;
}

export interface BlockProps {
  title: string;
  detail?: string;
  size?: number;
  /** Ways to show the content, by name. The first is the default. */
  views: Record<string, (() => ReactNode) | false | undefined>;
  file: Saveable;
  startsFolded?: boolean;
}

async function save({ name, content, encoding = 'utf8', mimeType }: Saveable): Promise<void> {
  const extension = /\.\w+$/.test(name) ? undefined : (await import('mime/lite')).default.getExtension(mimeType ?? '');
  act('desktop.saveFile', { name: extension ? `${name}.${extension}` : name, content: content(), encoding });
}

/** One piece of content in a frame, with its views, Copy and Save. */
function Block({ title, detail, size, views, file, startsFolded = false }: BlockProps) {
  const [chosen, choose] = useState<string>();
  const [isFolded, setFolded] = useState(startsFolded);
  const names = Object.keys(views).filter((name) => views[name]);
  const shown = names.find((name) => name === chosen) ?? names[0] ?? '';
  const render = views[shown];
  return (
    <div className="block">
      <div className="block-head row">
        <FoldButton isOpen={!isFolded} onClick={() => setFolded(!isFolded)}>
          <span className="block-title">{title}</span>
          <span className="soft ellipsis">
            {[detail && truncate(detail, 300), size !== undefined && formatBytes(size)].filter(Boolean).join(' · ')}
          </span>
        </FoldButton>
        {names.length > 1 &&
          !isFolded &&
          names.map((name) => (
            <Button key={name} look="quiet" aria-pressed={name === shown} onClick={() => choose(name)}>
              {name}
            </Button>
          ))}
        <CopyButton text={file.content} />
        <CopyPathButton />
        <IconButton label="Save" icon={Download} onClick={() => save(file)} />
      </div>
      {!isFolded && render && render()}
    </div>
  );
}

/** Counting the bytes of more than this is not worth the wait; it is then one for each character. */
const COUNTED_LENGTH = 1_000_000;

const LONGEST_CODE = 1_000_000;

const CodeView = lazyComponent(
  () => import('./CodeView.tsx'),
  ({ text }) => <TextView text={text} />,
);
const PdfView = lazyComponent(() => import('./PdfView.tsx'));
const CsvTable = lazyComponent(() => import('./CsvTable.tsx'));

export const startsLikeJson = (text: string) =>
  /^\s*(\{\s*["}]|\[\s*([\d"{[\]-]|true|false|null))/.test(text.slice(0, 200));

function ParsedJson({ text, parts }: { text: string; parts: string[] }) {
  const parsed = useParsedJson(parts);
  if (!parsed) return <p className="block-body soft">Reading the JSON…</p>;
  return parsed.value === undefined ? <TextView text={text} parts={parts} /> : <JsonView value={parsed.value} />;
}

/** Markdown would make a heading of it. */
const withFrontmatterAsCode = (text: string) =>
  text.replace(/^\uFEFF?---\r?\n((?:#.*\s+)*[\w"'-]+:[\s\S]*?)^---[ \t]*$/my, '~~~~~~yaml\n$1~~~~~~');

type Common = Pick<BlockProps, 'title' | 'detail' | 'startsFolded'> & { name?: string; mimeType?: string };

/** Text, shown as JSON or Markdown when it is that. With `rawFirst`, exactly as it came. */
export function TextBlock({
  text,
  parts: given,
  name = 'result',
  mimeType,
  rawFirst,
  ...frame
}: Common & { text: string; parts?: string[]; rawFirst?: boolean }) {
  const parts = useParts(text, given);
  const [start = ''] = parts;
  const isJson = startsLikeJson(start);
  const isMeantAsMarkdown = !isJson && (mimeType ? /markdown/i.test(mimeType) : looksLikeMarkdown(start));
  const isMarkdown = isMeantAsMarkdown && canRenderMarkdown(text);
  const raw = {
    Raw: () => (
      <>
        {isMeantAsMarkdown && !isMarkdown && <p className="block-body soft">{TOO_MUCH_MARKDOWN}</p>}
        <TextView text={text} parts={parts} />
      </>
    ),
  };
  const language = text.length <= LONGEST_CODE ? codeLanguage(mimeType, name) : undefined;
  const rich = {
    Code: language !== undefined && (() => <CodeView text={text} language={language} />),
    Table: /csv|tab-separated/i.test(mimeType ?? '') && (() => <CsvTable text={text} />),
    Tree: isJson && (() => <ParsedJson text={text} parts={parts} />),
    Markdown:
      isMarkdown &&
      (() => (
        <div className="block-body">
          <Markdown text={withFrontmatterAsCode(text)} />
        </div>
      )),
  };
  const type = mimeType ?? (isJson ? 'application/json' : isMarkdown ? 'text/markdown' : 'text/plain');
  const size = text.length > COUNTED_LENGTH ? undefined : new TextEncoder().encode(text).length;
  return (
    <Block
      {...frame}
      size={size}
      views={rawFirst ? { ...raw, ...rich } : { ...rich, ...raw }}
      file={{ name, mimeType: type, content: () => text }}
    />
  );
}

function IndentedJson({ value }: { value: Json }) {
  return <TextView text={useMemo(() => stringifyJson(value, 2), [value])} />;
}

export function JsonBlock({
  value,
  name = 'result',
  summary,
  ...frame
}: Common & { value: Json; summary?: ReactNode }) {
  const views = {
    Summary: summary ? () => summary : undefined,
    Tree: () => <JsonView value={value} />,
    Raw: () => <IndentedJson value={value} />,
  };
  return <Block {...frame} views={views} file={{ name: `${name}.json`, content: () => stringifyJson(value, 2) }} />;
}

function DecodedText({ base64 }: { base64: string }) {
  const text = useMemo(() => {
    try {
      return new TextDecoder().decode(Uint8Array.fromBase64(base64));
    } catch {
      return undefined;
    }
  }, [base64]);
  return text === undefined ? <HexView base64={base64} /> : <TextView text={text} />;
}

export function BinaryBlock({ base64, name = 'result', mimeType = '', ...frame }: Common & { base64: string }) {
  const isMedia = /^(image|audio|video)\//.test(mimeType);
  const views = {
    Preview: isMedia && (() => <MediaView base64={base64} mimeType={mimeType} />),
    Pages: /^application\/pdf/i.test(mimeType) && (() => <PdfView key={base64} base64={base64} />),
    Text: isTextType(mimeType) && (() => <DecodedText base64={base64} />),
    Hex: () => <HexView base64={base64} />,
    Raw: () => <TextView text={base64} />,
  };
  const size = Math.floor((base64.length * 3) / 4) - (base64.slice(-2).match(/=/g)?.length ?? 0);
  return (
    <Block {...frame} size={size} views={views} file={{ name, mimeType, encoding: 'base64', content: () => base64 }} />
  );
}
