import { ChevronLeft, ChevronRight } from 'lucide-react';
import { GlobalWorkerOptions, getDocument, type PDFDocumentProxy, type RenderTask, VerbosityLevel } from 'pdfjs-dist';
import PdfWorker from 'pdfjs-dist/build/pdf.worker.mjs?worker';
import { useEffect, useRef, useState } from 'react';
import { messageOf } from '#shared/failure.ts';
import { IconButton } from '../ui/Button.tsx';

/** The longer side of a page is drawn with this many pixels, whatever size the page claims. */
const PAGE_PIXELS = 1800;

GlobalWorkerOptions.workerPort = new PdfWorker();

/** Pages are drawn as pictures, so no script, form or link in the file does anything. */
export default function PdfView({ base64 }: { base64: string }) {
  const [pdf, setPdf] = useState<PDFDocumentProxy>();
  const [number, setNumber] = useState(1);
  const [words, setWords] = useState('');
  const [problem, setProblem] = useState<string>();
  const canvas = useRef<HTMLCanvasElement>(null);

  useEffect(() => {
    const loading = Promise.try(() =>
      getDocument({ data: Uint8Array.fromBase64(base64), verbosity: VerbosityLevel.ERRORS }),
    );
    loading.then(({ promise }) => promise).then(setPdf, (error) => setProblem(messageOf(error)));
    return () => void loading.then((task) => task.destroy()).catch(() => {});
  }, [base64]);

  useEffect(() => {
    let drawing: RenderTask | undefined;
    let isWanted = true;
    pdf
      ?.getPage(number)
      .then(async (page) => {
        if (!isWanted || !canvas.current) return;
        const { width, height } = page.getViewport({ scale: 1 });
        const viewport = page.getViewport({ scale: PAGE_PIXELS / Math.max(width, height) });
        Object.assign(canvas.current, { width: viewport.width, height: viewport.height });
        drawing = page.render({ canvas: canvas.current, viewport });
        const [{ items }] = await Promise.all([page.getTextContent(), drawing.promise]);
        setWords(items.map((item) => ('str' in item ? item.str : '')).join(' '));
      })
      .catch((error) => isWanted && setProblem(messageOf(error)));
    return () => {
      isWanted = false;
      drawing?.cancel();
    };
  }, [pdf, number]);

  if (problem) return <p className="block-body warning">This PDF cannot be shown: {problem}</p>;
  return (
    <div className="block-body stack pdf">
      {pdf && pdf.numPages > 1 && (
        <div className="row soft">
          <IconButton
            label="Previous page"
            icon={ChevronLeft}
            disabled={number === 1}
            onClick={() => setNumber(number - 1)}
          />
          Page {number} of {pdf.numPages}
          <IconButton
            label="Next page"
            icon={ChevronRight}
            disabled={number === pdf.numPages}
            onClick={() => setNumber(number + 1)}
          />
        </div>
      )}
      <canvas ref={canvas} role="img" aria-label={`Page ${number}: ${words}`} />
    </div>
  );
}
