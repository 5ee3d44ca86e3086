// The state of one opened scene. Parts of the page talk to each other only through it.

export class Store {
  #watchers = [];

  constructor(values) {
    this.values = values;
  }

  set(changes) {
    const changed = Object.keys(changes).filter((key) => changes[key] !== this.values[key]);
    Object.assign(this.values, changes);
    for (const { keys, react } of this.#watchers) {
      if (keys.some((key) => changed.includes(key))) react(this.values);
    }
  }

  /** Call `react` now, and whenever one of `keys` changes. */
  watch(keys, react) {
    this.#watchers.push({ keys, react });
    react(this.values);
  }

  /** Keep `key` equal to what `compute` gives. One call runs at a time, so fast typing builds no queue. */
  derive(key, inputs, compute) {
    let running = false;
    let stale = false;
    this.watch(inputs, async () => {
      stale = true;
      if (running) return;
      running = true;
      while (stale) {
        stale = false;
        try {
          const value = await compute(this.values);
          if (!stale) this.set({ [key]: value });
        } catch (error) {
          this.set({ notice: error.message });
        }
      }
      running = false;
    });
  }
}
