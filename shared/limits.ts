const MiB = 2 ** 20;

export const LIMITS = {
  messageBytes: 256 * MiB,
  jsonDepth: 1000,
  listItems: 200_000,
  configBytes: 64 * MiB,
  /** Of a file that a variable stands for. */
  variableBytes: MiB / 16,
  /** Past this, taking a message into the window would be felt, so its beginning is shown until more is asked for. */
  drawnBytes: 16 * MiB,
  /** Of one message, attachment or tool result in chat. */
  modelCharacters: 1_000_000,
  modelFileBytes: 16 * MiB,
  evalTrials: 100,
  iconBytes: MiB,
  bundleBytes: 512 * MiB,
} as const;
