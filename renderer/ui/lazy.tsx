import { type ComponentType, type ReactNode, useEffect, useState } from 'react';

/** Loads a component when it is first shown. `React.lazy` would hold its fallback on screen for 300 ms. */
export function lazyComponent<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  fallback: (props: Props) => ReactNode = () => null,
): ComponentType<Props> {
  let loaded: { default: ComponentType<Props> } | undefined;
  return function Lazy(props: Props) {
    const [module, setModule] = useState(loaded);
    useEffect(() => {
      void load().then((result) => {
        loaded = result;
        setModule(result);
      });
    }, []);
    return module ? <module.default {...props} /> : fallback(props);
  };
}
