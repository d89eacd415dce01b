// Finds what a name stands for.
import { didYouMean } from '../../values/did-you-mean.ts';
import { LIBRARY } from '../library/index.ts';
import { NativeFunction } from '../runtime/native.ts';
import { fullName, type Name } from '../syntax/tree.ts';
import { noteUse } from './invariants.ts';
import { requireModule } from './modules.ts';
import type { Binding, Module, Scope } from './scope.ts';

type Space = 'values' | 'types';

function isIn(space: Space, binding: Binding | undefined): binding is Binding {
  return binding !== undefined && (binding.kind === 'type') === (space === 'types');
}

/** Library functions of one name from several modules, such as `divideBy`, are all on offer. */
function findIn(scope: Scope, space: Space, name: string): Binding | undefined {
  const natives: NativeFunction[] = [];
  for (const level of scope.chain()) {
    const own = level[space].get(name);
    if (own && natives.length === 0) return own;
    for (const module of level.opened.toReversed()) {
      const member = module.member(name);
      if (!isIn(space, member)) continue;
      if (member.kind === 'native') natives.push(member.native);
      else if (natives.length === 0) return member;
    }
  }
  if (natives.length === 0) return undefined;
  return {
    kind: 'native',
    name,
    native: new NativeFunction(
      [...new Set(natives)].flatMap(({ overloads }) => overloads),
      Math.max(...natives.map(({ lambdaParameters }) => lambdaParameters)),
    ),
  };
}

export function findValue(scope: Scope, name: string): Binding | undefined {
  return findIn(scope, 'values', name);
}

function moduleOf(scope: Scope, { module, at }: Name): Module {
  for (const level of scope.chain()) {
    const imported = level.modules.get(module!);
    if (imported) return imported;
  }
  return requireModule(scope, module!, at);
}

/** A value, or failing that a type. With `first`, the other way round. */
export function resolve(scope: Scope, node: Name, first: Space = 'values'): Binding {
  const binding = bindingOf(scope, node, first);
  noteUse(scope, node.name, binding);
  return binding;
}

function bindingOf(scope: Scope, node: Name, first: Space): Binding {
  const { name } = node;
  if (node.module !== undefined) {
    const host = scope.program.host?.hostFunction(fullName(node));
    if (host && fullName(node) !== name) return { kind: 'host', name, host };
    const module = moduleOf(scope, node);
    return module.member(name) ?? unknownName(scope, node, module.names());
  }
  const found = findIn(scope, first, name) ?? findIn(scope, first === 'values' ? 'types' : 'values', name);
  if (found) return found;
  const known = [...scope.chain()].flatMap((level) => [
    ...level[first].keys(),
    ...level.opened.flatMap((module) => [...module.names()]),
  ]);
  return unknownName(scope, node, known);
}

export function resolvePrefix(scope: Scope, node: Name): Binding {
  for (const level of scope.chain()) {
    const found = level.prefixes.get(node.name);
    if (found) return found;
  }
  return resolve(scope, node);
}

export function unknownName(scope: Scope, node: Name, known: Iterable<string>): never {
  const hint = node.name.startsWith('$')
    ? ' It stands for a parameter only in the place of a function. In a string, write \\$ for a dollar sign.'
    : didYouMean(node.name, known) || importHint(node);
  throw scope.error('unknown-name', `Unable to resolve reference of \`${fullName(node)}\`.${hint}`, node.at);
}

function importHint({ name, module }: Name): string {
  const home = [...LIBRARY.keys()].find((module) => Object.hasOwn(LIBRARY.get(module)!, name));
  return home && module === undefined ? ` Add \`import ${name} from ${home}\` to the header.` : '';
}
