import { type Binary, BinaryBuilder } from '../../values/binary.ts';
import { decodeWith, encodeData } from '../../values/codec.ts';
import type { DwObject } from '../../values/object.ts';
import { type Page, PagedObject } from '../../values/paged-object.ts';

/** Where the runs of children of one large document are put aside. */
export class PageStore {
  private readonly builder = new BinaryBuilder();
  private bytes: Binary | undefined = undefined;

  /** No page may be loaded before the last is added. */
  add(fields: DwObject): Page {
    const { size } = fields;
    return fields.values.some((value) => value instanceof PagedObject)
      ? heldPage(fields)
      : this.spill(encodeData([fields]), size);
  }

  private spill(encoded: Uint8Array, size: number): Page {
    const start = this.builder.length;
    this.builder.append(encoded);
    const end = this.builder.length;
    return { size, load: () => this.load(start, end) };
  }

  private load(start: number, end: number): DwObject {
    this.bytes ??= this.builder.build();
    return decodeWith(this.bytes.bytes(start, end), (content) => content.body)[0] as DwObject;
  }
}

/** For a page around a child that is itself paged. */
function heldPage(fields: DwObject): Page {
  return { size: fields.size, load: () => fields };
}

/** The pages of one element. */
export class PageList {
  private readonly pages: Page[] = [];
  private readonly firstPositions = new Map<string, number>();
  private size = 0;

  add(fields: DwObject, store: PageStore): void {
    fields.shape.names.forEach((name, index) => {
      if (!this.firstPositions.has(name)) this.firstPositions.set(name, this.size + index);
    });
    this.pages.push(store.add(fields));
    this.size += fields.size;
  }

  build(): PagedObject {
    return new PagedObject(this.pages, this.firstPositions);
  }
}
