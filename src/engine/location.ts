/** A place in an app's files. The path is relative to the project; lines and columns start at 1. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** One use of an element in an app. */
export interface Site {
  /** As in `db:select`; core elements have no prefix. */
  readonly element: string;
  readonly location: Location;
  /** The flow, or other top-level element, that it is in. */
  readonly owner: string | undefined;
  /** As written, with placeholders left in. `doc:name` is among them. */
  readonly attributes: Readonly<Record<string, string>>;
  readonly parent: Site | undefined;
  readonly children: readonly { readonly name: string; readonly location: Location }[];
  /** The element and all those inside it, for warnings about how an app is written. */
  written(): WrittenElement[];
}

export interface WrittenElement extends Pick<Site, 'element' | 'attributes'> {
  readonly text: string;
}

export function describeSite({ element, location }: Site): string {
  return `${element} at ${location.file}:${location.line}`;
}
