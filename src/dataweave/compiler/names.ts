// Finds what a name stands for.
import { didYouMean } from '../../values/did-you-mean.ts';
import { LIBRARY } from '../library/index.ts';
import { fullName, type Name } from '../syntax/tree.ts';
import { noteUse } from './invariants.ts';
import { requireModule } from './modules.ts';
import type { Binding, Module, NativeBinding, Scope } from './scope.ts';

type Space = 'values' | 'types';

function isIn(space: Space, binding: Binding | undefined): binding is Binding {
  return binding !== undefined && (binding.kind === 'type') === (space === 'types');
}

/** Library functions of one name from several modules, such as `divideBy`, are all on offer. */
function findIn(scope: Scope, space: Space, name: string): Binding | undefined {
  let found: NativeBinding | undefined;
  for (let level: Scope | undefined = scope; level; level = level.parent) {
    const own = level[space].get(name);
    if (own && !found) return own;
    for (let index = level.opened.length - 1; index >= 0; index--) {
      const member = level.opened[index]!.member(name);
      if (!isIn(space, member)) continue;
      if (member.kind === 'native') {
        found = { kind: 'native', name, native: found ? found.native.orElse(member.native) : member.native };
      } else if (!found) return member;
    }
  }
  return found;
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
