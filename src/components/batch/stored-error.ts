import { ErrorType, splitTypeName } from '../../engine/error-type.ts';
import type { Location } from '../../engine/location.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Secrets } from '../../engine/settings/secrets.ts';

/** What later steps and on-complete can ask of an error, in a form that JSON can hold. */
export interface StoredError {
  /** The error's type, then its ancestors. */
  readonly types: readonly string[];
  readonly message: string;
  readonly javaClass?: string | undefined;
  readonly site?: { readonly element: string; readonly location: Location } | undefined;
}

export function storeError({ type, message, details, site }: MuleError, secrets: Secrets): StoredError {
  const types: string[] = [];
  for (let next: ErrorType | undefined = type; next; next = next.parent) types.push(`${next}`);
  return {
    types,
    message: secrets.mask(message),
    javaClass: details.javaClass,
    site: site && { element: site.element, location: site.location },
  };
}

export function restoreError({ types, message, javaClass, site }: StoredError): MuleError {
  let type: ErrorType | undefined;
  for (const name of types.toReversed()) type = new ErrorType(...splitTypeName(name), type);
  const error = new MuleError(type!, message, javaClass === undefined ? {} : { javaClass });
  error.site = site && {
    ...site,
    owner: undefined,
    attributes: {},
    parent: undefined,
    children: [],
    written: () => [],
  };
  error.logged = true;
  return error;
}
