let generation = 0;

/** In Mule 3, MEL may edit a table in place between two scripts, which leaves its index out of date. */
export function forgetIndexes(): void {
  generation++;
}

/** What is known of each array that scripts search. */
export class IndexCache<Owner extends object, Index> {
  private entries = new WeakMap<Owner, Index>();
  private generation = generation;

  get(owner: Owner): Index | undefined {
    if (this.generation !== generation) {
      this.generation = generation;
      this.entries = new WeakMap();
    }
    return this.entries.get(owner);
  }

  set(owner: Owner, index: Index): void {
    this.entries.set(owner, index);
  }
}
