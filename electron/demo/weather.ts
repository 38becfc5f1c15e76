export const CITIES = ['Lisbon', 'Nairobi', 'Osaka', 'Reykjavik', 'Valparaiso'] as const;
export type City = (typeof CITIES)[number];

export const SKIES = ['clear', 'cloudy', 'rain'] as const;
export const UNITS = ['celsius', 'fahrenheit'] as const;
export type Unit = (typeof UNITS)[number];

const TYPICAL_HIGH: Record<City, number> = { Lisbon: 22, Nairobi: 25, Osaka: 19, Reykjavik: 6, Valparaiso: 17 };
const DAY_MS = 86_400_000;

export interface Day {
  date: string;
  sky: (typeof SKIES)[number];
  high: number;
  low: number;
  rainChance: number;
}

/** Invented weather: a few sine waves, so that the same city and date always give the same day. */
export function forecast(city: City, days: number, unit: Unit = 'celsius'): Day[] {
  const convert = (celsius: number) => Math.round(unit === 'celsius' ? celsius : celsius * 1.8 + 32);
  return Array.from({ length: days }, (_, offset) => {
    const day = Math.floor(Date.now() / DAY_MS) + offset;
    const phase = day + CITIES.indexOf(city) * 17;
    const high = TYPICAL_HIGH[city] + 4 * Math.sin(phase / 1.7) + 2 * Math.sin(phase * 1.3);
    const rainChance = Math.round(50 + 45 * Math.sin(phase * 0.9));
    return {
      date: new Date(day * DAY_MS).toISOString().slice(0, 10),
      sky: rainChance > 70 ? 'rain' : rainChance > 40 ? 'cloudy' : 'clear',
      high: convert(high),
      low: convert(high - 6 - 2 * Math.cos(phase)),
      rainChance,
    };
  });
}

export function forecastTable(city: City, days: Day[]): string {
  const rows = days.map(
    ({ date, sky, high, low, rainChance }) => `| ${date} | ${sky} | ${high}° | ${low}° | ${rainChance}% |`,
  );
  return [`## ${city}`, '', '| Date | Sky | High | Low | Rain |', '|---|---|--:|--:|--:|', ...rows].join('\n');
}
