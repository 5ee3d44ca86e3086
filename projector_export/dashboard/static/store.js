// The state of one opened scene. Parts of the page talk to each other only through it.

export class Store {
  #watchers = [];
  #running = new Set();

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

  /** Keep setting the values that `compute` gives. One call runs at a time, so fast typing builds no queue. */
  derive(inputs, compute) {
    let [running, stale] = [false, false];
    const catchUp = async () => {
      while (stale) {
        // Changes that are made together are computed once.
        await null;
        stale = false;
        try {
          const changes = await compute({ ...this.values });
          if (!stale) this.set(changes);
        } catch (error) {
          this.fail(error);
        }
      }
      running = false;
    };
    this.watch(inputs, () => {
      stale = true;
      if (running) return;
      running = true;
      const work = catchUp().then(() => this.#running.delete(work));
      this.#running.add(work);
    });
  }

  /** Resolves once every derived value follows from the choices made so far. */
  async settled() {
    while (this.#running.size) await Promise.all(this.#running);
  }

  fail(error) {
    // A fault in the page itself belongs in the console too.
    if (error instanceof TypeError || error instanceof ReferenceError) reportError(error);
    this.set(error.outage ? { outage: error.message } : { notice: error.message });
  }
}
