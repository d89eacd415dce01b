import { attempt, type MaybePromise } from '../../values/maybe-promise.ts';
import { untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';
import { FINAL_GROUP_BY, GROUPING } from '../library/core/grouping.ts';
import { READ_SETTING } from '../library/core/urls.ts';
import { callValue, type Signature, skippedParameters, takes } from '../runtime/calls.ts';
import { rethrowFromHost } from '../runtime/failure.ts';
import type { NativeFunction, Overload } from '../runtime/native.ts';
import { TailCall } from '../runtime/recursion.ts';
import type { DwType } from '../runtime/types.ts';
import { callWaiting } from '../runtime/waiting.ts';
import type { Bindings } from '../script.ts';
import { type Expression, type ExpressionOf, fullName } from '../syntax/tree.ts';
import { awaited, type Code, js, lines, quote, returning } from './code.ts';
import { emit, emitBinding } from './expression.ts';
import { inlineCalls } from './inline-calls.ts';
import { noteOpaqueCall } from './invariants.ts';
import { emitFunctionArgument } from './lambda.ts';
import { emitLookUp } from './look-up.ts';
import { findValue, resolve } from './names.ts';
import type { Binding, FunctionBinding, NativeBinding, Scope } from './scope.ts';
import { emitSettled } from './settle.ts';

type Call = ExpressionOf<'call'>;
type HostBinding = Extract<Binding, { kind: 'host' }>;

const LOOK_UPS = new Set(['filter', 'firstWith', 'some', 'indexWhere', 'countBy']);

export function emitCall(scope: Scope, node: Call, tail?: FunctionBinding): Code {
  const { program } = scope;
  const binding = node.callee.kind === 'name' ? resolve(scope, node.callee) : undefined;
  if (binding?.kind === 'native') {
    return emitNativeCall(scope, node, { ...binding, native: variantFor(scope, node, binding) });
  }
  if (binding?.kind === 'host') {
    const { minArguments, maxArguments } = binding.host;
    if (node.args.length < minArguments || node.args.length > maxArguments) refuseCount(scope, node);
    const args = node.args.map((arg) => emit(scope, arg));
    return js`${program.inputs}.read(${hostCall(scope, node.at, binding, js`[${args}]`)})`;
  }
  const signatures = binding && 'signatures' in binding ? binding.signatures?.() : undefined;
  const fitting = signatures?.filter((signature) => takes(signature, node.args.length));
  if (binding?.kind === 'function' && fitting?.length === 0) refuseCount(scope, node);
  const args = node.args.map((arg, index) =>
    emitSettled(program, () => emitArgument(scope, arg, typesAt(fitting, index, node.args.length))),
  );
  if (binding?.kind !== 'function') {
    noteOpaqueCall(scope);
    const callee = binding ? emitBinding(scope, binding, node.at) : emit(scope, node.callee);
    return waitingAt(scope, node.at, [callee, ...args], program.isWaiting, (...values) =>
      program.call(callValue, ...values),
    );
  }
  const skipped = signatures!.length === 1 ? skippedParameters(fitting![0]!.optional, args.length) : 0;
  const all = [...Array.from({ length: skipped }, () => js`undefined`), ...args];
  if (binding === tail) {
    binding.callsItselfLast = true;
    return js`new ${program.constant(TailCall)}([${all}])`;
  }
  return waitingAt(
    scope,
    node.at,
    [binding.read(), ...all],
    binding.waits(),
    (callee, ...values) => js`${callee!}(${values})`,
  );
}

/** Some functions have another form for a particular place. */
function variantFor(scope: Scope, node: Call, binding: NativeBinding): NativeFunction {
  if (readsOwnSetting(scope, node, binding)) return READ_SETTING;
  const isFinal = node === scope.program.result && !scope.program.isWaiting;
  return isFinal && binding.native === GROUPING.groupBy ? FINAL_GROUP_BY : binding.native;
}

/** `read(p("name"))`. No input has a say in that text, so it may be an expression. */
function readsOwnSetting(scope: Scope, { args }: Call, { name }: NativeBinding): boolean {
  const [text] = args;
  if (name !== 'read' || args.length !== 1 || text?.kind !== 'call') return false;
  if (text.callee.kind !== 'name' || text.callee.name !== 'p') return false;
  return text.args[0]?.kind === 'literal' && resolve(scope, text.callee).kind === 'host';
}

function waitingAt(
  scope: Scope,
  at: number,
  args: Code[],
  waits: boolean,
  call: (...values: Code[]) => Code,
): Code {
  const code = scope.at(
    at,
    args,
    (...values) => js`return ${waits ? awaited(call(...values)) : call(...values)};`,
  );
  return waits ? awaited(code) : code;
}

function refuseCount(scope: Scope, { callee, args, at }: Call): never {
  const name = callee.kind === 'name' ? fullName(callee) : 'This function';
  throw scope.error(
    'arguments',
    `\`${name}\` does not take ${args.length} argument${args.length === 1 ? '' : 's'}`,
    at,
  );
}

function typesAt(
  signatures: readonly Signature[] | undefined,
  index: number,
  count: number,
): (DwType | undefined)[] {
  return signatures?.map(({ types, optional }) => types[index + skippedParameters(optional, count)]) ?? [];
}

function isFunctionType(type: DwType | undefined): boolean {
  const form = type?.resolved().form;
  return form?.kind === 'function' || (form?.kind === 'basic' && form.name === 'Function');
}

/** Where nothing else gives `$` a meaning, an argument that uses it can only be a lambda. */
function emitArgument(scope: Scope, node: Expression, types: readonly (DwType | undefined)[]): Code {
  if (types.length > 0 && types.every(isFunctionType)) {
    const counts = types
      .map((type) => type!.resolved().form)
      .map((form) => ('parameters' in form ? form.parameters.length : 3));
    return emitFunctionArgument(scope, node, 'must', Math.max(...counts));
  }
  const mayBeLambda = types.some(isFunctionType) || !findValue(scope, '$');
  return mayBeLambda ? emitFunctionArgument(scope, node, 'may') : emit(scope, node);
}

/** `args` is an array. */
function hostCall(scope: Scope, at: number, { host }: HostBinding, args: Code): Code {
  const { program } = scope;
  program.callsWaitingFunction ||= host.waits === true;
  program.needsHostState ||= !host.isConstant;
  if (host.waits) program.effectCount++;
  const callHost = (bindings: Bindings, values: Value[]): MaybePromise<Data> =>
    attempt(() => host.call(bindings, values.map(untag)), rethrowFromHost);
  const call = (...values: Code[]): Code => program.call(callHost, ...values);
  return waitingAt(scope, at, [js`${program.inputs}.bindings`, args], host.waits === true, call);
}

export function emitHostFunction(scope: Scope, binding: HostBinding, at: number): Code {
  const { program } = scope;
  const args = js`args.slice(0, ${Math.min(binding.host.maxArguments, 255)})`;
  return returning([js`...args`], js`${program.inputs}.read(${hostCall(scope, at, binding, args)})`);
}

/** A library function as a value. Like any lambda, it ignores surplus arguments. */
export function emitNativeFunction(scope: Scope, binding: NativeBinding, at: number): Code {
  const { overloads } = binding.native;
  noteEffects(scope, overloads);
  const most = Math.max(...overloads.map(({ required }) => required));
  const waits = overloads.some(({ mode }) => mode === 'waits');
  const call = (args: Code): Code => generalCall(scope, binding, js`${args}.slice(0, ${most})`);
  return returning([js`...args`], waitingAt(scope, at, [js`args`], waits, call));
}

function noteEffects({ program }: Scope, overloads: readonly Overload[]): void {
  if (overloads.some(({ mode }) => mode !== 'pure')) program.effectCount++;
  program.callsWaitingFunction ||= overloads.some(({ mode }) => mode === 'waits');
}

function generalCall({ program }: Scope, { name, native }: NativeBinding, args: Code): Code {
  return js`${program.constant(native)}.call(${quote(name)}, ${program.constant(program.context)}, ${args})`;
}

function emitNativeCall(scope: Scope, node: Call, binding: NativeBinding): Code {
  const { program } = scope;
  const overloads = binding.native.overloadsTaking(node.args.length);
  if (overloads.length === 0) refuseCount(scope, node);
  noteEffects(scope, overloads);
  const args = node.args.map((arg, index) => {
    const taking = overloads.filter(({ kinds }) => kinds[index] === 'Function').length;
    if (taking === 0) return emit(scope, arg);
    const place = taking === overloads.length ? 'must' : 'may';
    const lambda = emitFunctionArgument(scope, arg, place, binding.native.lambdaParameters);
    return LOOK_UPS.has(binding.name) ? emitLookUp(scope, arg, lambda) : lambda;
  });
  if (overloads.some(({ mode }) => mode === 'waits')) {
    return waitingAt(scope, node.at, args, true, (...values) => generalCall(scope, binding, js`[${values}]`));
  }
  const site = program.site(scope.unit.source, node.at, args.length, (...values) =>
    lines([
      ...inlineCalls(program, overloads, values),
      js`return ${generalCall(scope, binding, js`[${values}]`)};`,
    ]),
  );
  const takesLambda = overloads.some(({ kinds }) => kinds.includes('Function'));
  if (!program.isWaiting || !takesLambda) return js`${site}(${args})`;
  return awaited(program.call(callWaiting, quote(binding.name), site, ...args));
}
