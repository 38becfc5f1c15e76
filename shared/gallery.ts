export interface GalleryEntry {
  name: string;
  title?: string;
  description: string;
  version: string;
  /** The registry's reason, or an empty string, when the entry is deprecated. */
  deprecation?: string;
  /** The `server.json`, as text. */
  manifest: string;
}

export interface GalleryPage {
  entries: GalleryEntry[];
  nextCursor?: string;
  /** The registry could not be reached, and this is what it answered earlier. */
  isStale?: boolean;
}
