import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that outlives the pages which show it. */
export class Store<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    this.value = value;
    for (const listener of this.listeners) listener();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, redraw] = useState({});
  useLayoutEffect(() => store.subscribe(() => redraw({})), [store]);
  return store.value;
}
