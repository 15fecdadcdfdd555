import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { statusOf } from '../session/session.js';
import { pointerAtRest } from './pointer.js';

const POLL_MS = 2000;

export interface Loading<Value> {
  /** The last that arrived. It stays while the next is on its way, and while a refresh fails. */
  value?: Value;
  error?: Error;
  reload: () => void;
}

/** Whether asking again cannot help. */
const isRefusal = (error: unknown, status = statusOf(error) ?? 0) => status >= 400 && status < 429;

/** Loads whenever `keys` change, and again every two seconds while the tab is visible and `isLive` holds. */
export function useLoad<Value>(
  load: (options: { signal: AbortSignal }, last?: Value) => Promise<Value>,
  keys: unknown[],
  isLive: (value?: Value) => boolean = () => false,
): Loading<Value> {
  const key = JSON.stringify(keys);
  const [result, setResult] = useState<{ key: string; value?: Value; error?: Error }>({ key });
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    const stop = new AbortController();
    let timer: number | undefined;
    let value = result.key === key ? result.value : undefined;
    const poll = () => (timer = setTimeout(() => (document.hidden ? poll() : void refresh()), POLL_MS));
    async function refresh() {
      let error: Error | undefined;
      value = await load({ signal: stop.signal }, value).catch((thrown: Error) => ((error = thrown), value));
      await pointerAtRest();
      if (stop.signal.aborted) return;
      setResult({ key, value, error });
      if (!isRefusal(error) && isLive(value)) poll();
    }
    void refresh();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [key, reloads]);

  return { ...result, reload: () => setReloads((count) => count + 1) };
}

export const always = () => true;

/** Something that the user sets off, one at a time. An address that it gives is opened, unless the user has moved on. */
export function useAction<Args extends unknown[]>(action: (...args: Args) => Promise<string | void>) {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  // A second click can come before the page is drawn again.
  const now = useRef({ busy: false, shown: true }).current;
  useLayoutEffect(() => () => void (now.shown = false), []);
  async function run(...args: Args): Promise<void> {
    if (now.busy) return;
    setState({ busy: (now.busy = true) });
    let error: Error | undefined;
    const address = await action(...args).catch((thrown: Error) => void (error = thrown));
    setState({ busy: (now.busy = false), error });
    if (address && now.shown) location.hash = address;
  }
  return { ...state, run: (...args: Args) => void run(...args) };
}
