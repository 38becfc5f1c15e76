export const VIEWPORTS = {
  Fit: { width: undefined, height: undefined, isPhone: false },
  Phone: { width: 390, height: 700, isPhone: true },
  Tablet: { width: 820, height: 1000, isPhone: true },
  Desktop: { width: 1280, height: 760, isPhone: false },
};

/** In pixels, of a frame that a file or a command asks for. */
export const FRAME_SIDE = { least: 40, most: 8000 };

export type DisplayMode = 'inline' | 'fullscreen' | 'pip';
export const DISPLAY_MODES: DisplayMode[] = ['inline', 'fullscreen', 'pip'];
