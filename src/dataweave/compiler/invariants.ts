// Works out what an expression depends on. One that stands in a function, but is the same for the whole of a
// run, as `sum(payload.price)` is, is computed once.
import { type Code, js } from './code.ts';
import type { Binding, Scope } from './scope.ts';

/** Below the serial number of any scope: an expression with this may give another result on each call. */
export const UNPREDICTABLE = -1;

export interface Dependencies {
  /** Whether it reads what is fixed for one run: an input, or a variable outside any function. */
  readsRun: boolean;
  /** The lowest serial number among the repeated scopes whose names it reads. */
  oldestScope: number;
}

export function noteUse(scope: Scope, name: string, binding: Binding): void {
  const { dependencies } = scope.program;
  if (dependencies === undefined || ['native', 'constant', 'type'].includes(binding.kind)) return;
  // A function of the script's may not yet be known to have effects, if it is still being compiled.
  if ('signatures' in binding || (binding.kind === 'host' && !binding.host.isConstant)) {
    noteOpaqueCall(scope);
    return;
  }
  let owner: Scope | undefined = scope;
  while (owner && owner.values.get(name) !== binding) owner = owner.parent;
  if (owner?.isRepeated) dependencies.oldestScope = Math.min(dependencies.oldestScope, owner.serial);
  else dependencies.readsRun = true;
}

export function noteOpaqueCall({ program: { dependencies } }: Scope): void {
  if (dependencies) dependencies.oldestScope = UNPREDICTABLE;
}

/** Emits an expression, and says what it depends on. */
export function watched({ program }: Scope, emit: () => Code): Dependencies & { readonly code: Code } {
  const { dependencies: outer, effectCount } = program;
  const own = { readsRun: false, oldestScope: Infinity };
  program.dependencies = own;
  const code = emit();
  program.dependencies = outer;
  if (program.effectCount > effectCount) own.oldestScope = UNPREDICTABLE;
  if (outer) {
    outer.readsRun ||= own.readsRun;
    outer.oldestScope = Math.min(outer.oldestScope, own.oldestScope);
  }
  return { ...own, code };
}

export function emitOnceIfInvariant(scope: Scope, emit: () => Code): Code {
  if (!scope.isRepeated) return emit();
  const { program } = scope;
  const firstInnerScope = program.scopeCount;
  const { code, readsRun, oldestScope } = watched(scope, emit);
  if (!readsRun || oldestScope < firstInnerScope) return code;
  const slot = program.name();
  program.preamble.push(js`let ${slot};`);
  return js`(${slot} !== undefined ? ${slot} : (${slot} = ${code}))`;
}
