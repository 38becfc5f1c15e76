import type { Day } from './weather.ts';

const WIDTH = 560;
const HEIGHT = 260;

export function temperatureChart(city: string, days: Day[]): string {
  const lowest = Math.min(...days.map(({ low }) => low));
  const span = Math.max(...days.map(({ high }) => high)) - lowest;
  const x = (index: number) => 44 + (index * (WIDTH - 88)) / Math.max(1, days.length - 1);
  const y = (degrees: number) => HEIGHT - 62 - ((degrees - lowest) / span) * (HEIGHT - 138);
  const points = (key: 'high' | 'low') => days.map((day, index) => `${x(index)},${y(day[key])}`);
  const series = (key: 'high' | 'low', colour: string, labelShift: number) =>
    `<polyline points="${points(key).join(' ')}" fill="none" stroke="${colour}" stroke-width="2.5" stroke-linejoin="round"/>` +
    days
      .map((day, index) => {
        const [cx, cy] = [x(index), y(day[key])];
        return `<circle cx="${cx}" cy="${cy}" r="4" fill="${colour}"/><text x="${cx}" y="${cy + labelShift}" fill="${colour}">${day[key]}°</text>`;
      })
      .join('');
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" font-family="sans-serif" font-size="12" text-anchor="middle">
<rect width="100%" height="100%" rx="12" fill="#1c2440"/>
<text x="24" y="32" fill="#fff" font-size="15" font-weight="bold" text-anchor="start">${city}</text>
<polygon points="${[...points('high'), ...points('low').reverse()].join(' ')}" fill="#fff" opacity=".07"/>
${series('high', '#ffb86b', -11)}${series('low', '#7cc4ff', 20)}
${days.map(({ date }, index) => `<text x="${x(index)}" y="${HEIGHT - 14}" fill="#98a2c3" font-size="10">${date.slice(5)}</text>`).join('')}
</svg>`;
}

const SAMPLE_RATE = 16_000;
const NOTE_SECONDS = 0.22;

/** A WAV file with one plucked note for each day; warmer is higher. */
export function melody(days: Day[]): Buffer {
  const perNote = Math.round(SAMPLE_RATE * NOTE_SECONDS);
  const samples = Buffer.alloc(days.length * perNote * 2);
  days.forEach(({ high }, note) => {
    const hertz = 220 * 2 ** (high / 18);
    for (let index = 0; index < perNote; index++) {
      const level = Math.sin((2 * Math.PI * hertz * index) / SAMPLE_RATE) * (1 - index / perNote) ** 2;
      samples.writeInt16LE(Math.round(level * 12_000), (note * perNote + index) * 2);
    }
  });
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const monoPcm = 0x0001_0001;
  const sixteenBits = 0x0010_0002;
  return Buffer.concat([
    Buffer.from('RIFF'),
    words(36 + samples.length),
    Buffer.from('WAVEfmt '),
    words(16, monoPcm, SAMPLE_RATE, SAMPLE_RATE * 2, sixteenBits),
    Buffer.from('data'),
    words(samples.length),
    samples,
  ]);
}
