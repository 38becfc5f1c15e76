import { VirtualList } from '../ui/VirtualList.tsx';
import { fitted, LINE_HEIGHT } from './TextView.tsx';

/** Twelve bytes are sixteen characters of base64, so each row is decoded alone. */
const BYTES_PER_ROW = 12;
const CHARACTERS_PER_ROW = 16;

function hexRow(base64: string, index: number): string {
  const offset = (index * BYTES_PER_ROW).toString(16).padStart(8, '0');
  try {
    const bytes = [
      ...Uint8Array.fromBase64(base64.slice(index * CHARACTERS_PER_ROW, (index + 1) * CHARACTERS_PER_ROW)),
    ];
    const digits = bytes.map((byte) => byte.toString(16).padStart(2, '0')).join(' ');
    return `${offset}  ${digits.padEnd(BYTES_PER_ROW * 3)} ${String.fromCharCode(...bytes).replace(/[^ -~]/g, '·')}`;
  } catch {
    return `${offset}  not valid base64`;
  }
}

export function HexView({ base64 }: { base64: string }) {
  const packed = /\s/.test(base64.slice(0, 200)) ? base64.replace(/\s/g, '') : base64;
  const count = Math.ceil(packed.length / CHARACTERS_PER_ROW);
  return (
    <VirtualList className="code-rows" style={fitted(count)} tabIndex={0} count={count} rowHeight={LINE_HEIGHT}>
      {(index) => <div key={index}>{hexRow(packed, index)}</div>}
    </VirtualList>
  );
}
