import type { Code } from './code.ts';

/** Deeper code may be more than V8 can parse, which has to be found out when the app loads. */
const MAX_DEFERRED_DEPTH = 100;

type Compiled<Input, Extra, Result> = (input: Input, extra?: Extra) => Result;

/** `link` makes a function of the code. It is put off, since many of an app's scripts run late or never. */
export function linkedOnFirstCall<Input, Extra, Result>(
  code: Code,
  link: () => Compiled<Input, Extra, Result>,
): Compiled<Input, Extra, Result> {
  if (code.depth > MAX_DEFERRED_DEPTH) return link();
  let pending: typeof link | undefined = link;
  let linked: Compiled<Input, Extra, Result> | undefined;
  return (input, extra) => {
    if (linked === undefined) {
      linked = pending!();
      // This lets go of the compiler's scopes.
      pending = undefined;
    }
    return linked(input, extra);
  };
}
