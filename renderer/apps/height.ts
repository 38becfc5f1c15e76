export const FIRST_HEIGHT = 300;
export const TALLEST_INLINE = 2000;
const SHORTEST_FRAME = 40;
/** An App that asks this many times in a row to grow by the same amount is measuring its own frame. */
const EQUAL_STEPS = 6;

/** Returns a function that takes each height that an App asks for, and passes on those that it should get. */
export function followHeight(frame: HTMLElement, resize: (height: number) => void, warn: (text: string) => void) {
  let last = { height: 0, step: 0, times: 0 };
  return (height: number): void => {
    const step = height - last.height;
    if (step === 0) return;
    const times = step === last.step && frame.clientHeight === last.height ? last.times + 1 : 0;
    if (times === EQUAL_STEPS)
      warn(
        'The App asks for a new height each time that it gets one, so it is left as it is. Look for 100vh with a margin.',
      );
    if (times < EQUAL_STEPS) resize(Math.max(SHORTEST_FRAME, Math.min(height, TALLEST_INLINE)));
    last = { height, step, times };
  };
}
