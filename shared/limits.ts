const MiB = 2 ** 20;

export const LIMITS = {
  messageBytes: 256 * MiB,
  jsonDepth: 1000,
  listItems: 200_000,
  configBytes: 64 * MiB,
  iconBytes: MiB,
  bundleBytes: 512 * MiB,
} as const;
