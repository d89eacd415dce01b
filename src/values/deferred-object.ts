import { DwObject, EMPTY_OBJECT } from './object.ts';

/** An object whose fields are those of its `copied()`, which is called once, when they are first needed. */
export abstract class DeferredObject extends DwObject {
  private copy: DwObject | undefined = undefined;

  static {
    for (const name of ['shape', 'values', 'keys'] as const) {
      Object.defineProperty(DeferredObject.prototype, name, {
        get(this: DeferredObject) {
          this.copy ??= this.copied();
          return this.copy[name];
        },
        set() {},
      });
    }
  }

  constructor() {
    super(EMPTY_OBJECT.shape, EMPTY_OBJECT.values);
  }

  get isHeld(): boolean {
    return this.copy !== undefined;
  }

  protected abstract copied(): DwObject;
}
