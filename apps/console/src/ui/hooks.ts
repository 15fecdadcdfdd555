import { useEffect, useState } from 'preact/hooks';
import { isRefusal } from '../api/http.js';

const POLL_MS = 2000;

export interface Loading<Value> {
  /** The last that arrived. It stays while a refresh fails. */
  value?: Value;
  error?: Error;
  reload: () => void;
}

/** Loads whenever `keys` change, and again every two seconds while the tab is visible and `isLive` holds. */
export function useLoad<Value>(
  load: (signal: AbortSignal) => Promise<Value>,
  keys: unknown[],
  isLive: (value?: Value) => boolean = () => false,
): Loading<Value> {
  const key = JSON.stringify(keys);
  const [result, setResult] = useState<{ key: string; value?: Value; error?: Error }>({ key });
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    const stop = new AbortController();
    let timer: number | undefined;
    const poll = () => (timer = setTimeout(() => (document.hidden ? poll() : void refresh()), POLL_MS));
    async function refresh() {
      const next: { value?: Value; error?: Error } = await load(stop.signal).then(
        (value) => ({ value, error: undefined }),
        (error: Error) => ({ error }),
      );
      if (stop.signal.aborted) return;
      setResult((last) => ({ ...(last.key === key && last), ...next, key }));
      if (!isRefusal(next.error) && isLive(next.value)) poll();
    }
    void refresh();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [key, reloads]);

  return { ...(result.key === key && result), reload: () => setReloads((count) => count + 1) };
}

export const always = () => true;

/** Something that the user sets off, with whether it is under way and how it failed. */
export function useAction<Args extends unknown[]>(action: (...args: Args) => Promise<unknown>) {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const run = (...args: Args): void => {
    if (state.busy) return;
    setState({ busy: true });
    action(...args).then(
      () => setState({ busy: false }),
      (error: Error) => setState({ busy: false, error }),
    );
  };
  return { ...state, run };
}
