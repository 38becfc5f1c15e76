export const VIEWPORTS = {
  Fit: { width: undefined, height: undefined, isPhone: false },
  Phone: { width: 390, height: 700, isPhone: true },
  Tablet: { width: 820, height: 1000, isPhone: true },
  Desktop: { width: 1280, height: 760, isPhone: false },
};

/** In pixels, of a frame that a file or a command asks for. */
export const FRAME_SIDE = { least: 40, most: 8000 };

/** Of an inline App in a test, and in the gallery of states, so that both wrap alike. */
export const USUAL_WIDTH = 800;

export type DisplayMode = 'inline' | 'fullscreen' | 'pip';
export const DISPLAY_MODES: DisplayMode[] = ['inline', 'fullscreen', 'pip'];

/** What an App is told of where it is shown. */
export interface Surroundings {
  theme: 'light' | 'dark';
  displayMode: DisplayMode;
  width: number;
  /** Nobody chose the width, so the host's own limit holds. */
  isFitted?: boolean;
  /** Without it, the frame is as tall as the App asks. */
  height?: number;
  locale?: string;
  timeZone?: string;
  isPhone?: boolean;
}
