import { request } from '../host/request.ts';

/** Saves the whole of an App at its true size. Its frame is lifted over the window, and moved past it part by part. */
export async function photograph(box: HTMLElement, id: string): Promise<void> {
  const { clientWidth, clientHeight } = box;
  const inPixels = (length: number) => Math.round(length * devicePixelRatio);
  const canvas = new OffscreenCanvas(inPixels(clientWidth), inPixels(clientHeight));
  box.popover = 'manual';
  box.showPopover();
  try {
    for (let top = 0; top < clientHeight; top += innerHeight)
      for (let left = 0; left < clientWidth; left += innerWidth) {
        box.style.translate = `${-left}px ${-top}px`;
        const [width, height] = [Math.min(innerWidth, clientWidth - left), Math.min(innerHeight, clientHeight - top)];
        const part = Uint8Array.fromBase64(await request('apps.picture', { id, rect: { x: 0, y: 0, width, height } }));
        const picture = await createImageBitmap(new Blob([part]));
        canvas.getContext('2d')?.drawImage(picture, inPixels(left), inPixels(top), inPixels(width), inPixels(height));
      }
  } finally {
    box.popover = null;
    box.style.translate = '';
  }
  const content = (await (await canvas.convertToBlob()).bytes()).toBase64();
  await request('desktop.saveFile', { name: 'app.png', content, encoding: 'base64' });
}
