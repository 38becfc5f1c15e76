import { Check } from 'lucide-react';
import type { PictureMismatch } from '#shared/saved/outcome.ts';
import { act, useRequest } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';

function Picture({ file, path, caption, of }: { file: string; path: string; caption: string; of: PictureMismatch }) {
  const { value, failure } = useRequest('saved.picture', { file, path }, of);
  return (
    <figure>
      <figcaption className="soft">{caption}</figcaption>
      {value && <img src={`data:image/png;base64,${value}`} alt={caption} />}
      {failure && <p className="soft">{failure.message}</p>}
    </figure>
  );
}

/** A picture that is not the App's: the old one, the new one and the difference. */
export function DifferingPicture({
  file,
  picture,
  isStale,
}: {
  file: string;
  picture: PictureMismatch;
  isStale: boolean;
}) {
  const { file: old, actual, difference, reason } = picture;
  const name = old.split(/[\\/]/).at(-1);
  const shown = difference ? { Old: old, New: actual, Difference: difference } : { New: actual };
  return (
    <section className="stack" aria-label={name}>
      <div className="row wrap">
        <p className="grow error">
          <code>{name}</code> {reason}.
        </p>
        {!isStale && (
          <Button icon={Check} movesFocus onClick={() => act('saved.acceptPicture', { file, path: old })}>
            Accept the New Picture
          </Button>
        )}
      </div>
      <div className="step-pictures">
        {Object.entries(shown).map(([caption, path]) => (
          <Picture key={caption} file={file} path={path} caption={caption} of={picture} />
        ))}
      </div>
    </section>
  );
}
