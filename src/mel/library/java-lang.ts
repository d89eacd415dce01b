import { setTimeout } from 'node:timers/promises';
import { toBinary } from '../../formats/index.ts';
import * as exact from '../../values/arithmetic.ts';
import { decodeText } from '../../values/charset.ts';
import { type DwNumber, fromBigInt, toDouble } from '../../values/decimal.ts';
import { type RoundingMode, roundToInteger } from '../../values/rounding.ts';
import { isArray } from '../../values/sequence.ts';
import type { Data } from '../../values/value.ts';
import type { MelFunction } from '../host.ts';
import { finite, integer, list, notANumber, number, plain, text, textArgument } from '../runtime/convert.ts';
import { order } from '../runtime/operators.ts';
import { nothing } from './collections.ts';
import { formatText } from './formatters.ts';
import { alike, type JavaClass, named, type StaticMethod, variadic } from './java-class.ts';
import { asDouble, JAVA_ROUNDING } from './numbers.ts';
import { nanoTime, SERVER_FIELDS, systemProperty } from './server.ts';
import { threadOf } from './services.ts';
import { StringBuilder } from './strings.ts';

/** Numbers have no width here, so one past the range of its class is kept whole. */
function parseWhole(data: Data, radix?: Data): DwNumber {
  const value = plain(data);
  if (typeof value !== 'string' && value !== null) return roundToInteger(number(value), 'DOWN');
  const base = radix === undefined ? 10 : integer(radix);
  const digits = [...text(value).replace(/^[-+]/, '')].map((digit) => Number.parseInt(digit, base));
  if (digits.length === 0 || digits.some(Number.isNaN)) throw notANumber(text(value));
  if (base === 10) return number(value);
  const size = digits.reduce((sum, digit) => sum * BigInt(base) + BigInt(digit), 0n);
  return fromBigInt(value?.startsWith('-') ? -size : size);
}

const parseDouble = (data: Data): DwNumber => asDouble(number(data));
const parseBoolean = (data: Data): boolean => text(data).toLowerCase() === 'true';
const max: StaticMethod = (left, right) => number(order(number(left), right) >= 0 ? left : right);
const min: StaticMethod = (left, right) => number(order(number(left), right) <= 0 ? left : right);
const rounded =
  (mode: RoundingMode): StaticMethod =>
  (data) =>
    asDouble(roundToInteger(number(data), mode));
const inexact =
  (work: (value: number) => number): StaticMethod =>
  (data) =>
    asDouble(finite(work(toDouble(number(data)))));
const toText = (data: Data): string => text(data);

function wholeClass(parser: string, bits: bigint): JavaClass {
  const limit = 1n << (bits - 1n);
  return {
    create: parseWhole,
    constants: { MAX_VALUE: fromBigInt(limit - 1n), MIN_VALUE: fromBigInt(-limit) },
    methods: {
      [parser]: parseWhole,
      valueOf: parseWhole,
      toString: toText,
      toHexString: (data) => BigInt.asUintN(Number(bits), BigInt(integer(data))).toString(16),
      compare: (left, right) => Math.sign(order(number(left), number(right))),
      max,
      min,
    },
  };
}

const print: MelFunction = {
  minArguments: 0,
  maxArguments: 1,
  call: (_, [line = ''], host) => nothing(host.print(text(line))),
};

const getProperty: MelFunction = {
  minArguments: 1,
  maxArguments: 2,
  call: (_, [name, fallback = null], host) => systemProperty(host, text(name!)) ?? fallback,
};

const sleep: MelFunction = {
  minArguments: 1,
  maxArguments: 1,
  waits: true,
  call: (_, [time]) => setTimeout(integer(time!), null),
};

const currentThread: MelFunction = {
  minArguments: 0,
  maxArguments: 0,
  call: (_event, _args, host) => threadOf(host.resource),
};

const DIGITS = { ZERO: 0, ONE: 1, TEN: 10 };

export const JAVA_LANG: Record<string, JavaClass> = {
  'java.lang.String': {
    create: (data?, charset?) =>
      charset === undefined ? text(data ?? '') : decodeText(toBinary(data!).bytes(), text(charset)),
    methods: {
      valueOf: toText,
      format: variadic(([template, ...args]) => formatText(textArgument(template), args)),
      join: variadic(([separator, ...parts]) =>
        (isArray(parts[0]) ? list(parts[0]) : parts).map(toText).join(textArgument(separator)),
      ),
    },
  },
  ...alike('java.lang.StringBuilder java.lang.StringBuffer', {
    create: (initial?) => new StringBuilder(typeof initial === 'number' ? '' : text(initial ?? '')),
  }),
  'java.lang.Integer': wholeClass('parseInt', 32n),
  'java.lang.Long': wholeClass('parseLong', 64n),
  'java.lang.Short': wholeClass('parseShort', 16n),
  ...alike('java.lang.Double java.lang.Float', {
    create: parseDouble,
    methods: {
      parseDouble,
      parseFloat: parseDouble,
      valueOf: parseDouble,
      toString: (data: Data) => text(parseDouble(data)),
    },
  }),
  'java.lang.Boolean': {
    create: parseBoolean,
    constants: { TRUE: true, FALSE: false },
    methods: { parseBoolean, valueOf: parseBoolean, toString: toText },
  },
  'java.lang.Character': {
    methods: {
      isDigit: (data) => /^\p{Nd}$/u.test(text(data)),
      isLetter: (data) => /^\p{L}$/u.test(text(data)),
      toUpperCase: (data) => text(data).toUpperCase(),
      toLowerCase: (data) => text(data).toLowerCase(),
      toString: toText,
    },
  },
  'java.lang.Math': {
    constants: { PI: Math.PI, E: Math.E },
    methods: {
      abs: (data) => exact.abs(number(data)),
      max,
      min,
      round: (data) => roundToInteger(exact.add(number(data), 0.5), 'FLOOR'),
      floor: rounded('FLOOR'),
      ceil: rounded('CEILING'),
      rint: rounded('HALF_EVEN'),
      pow: (base, exponent) => asDouble(exact.pow(number(base), number(exponent))),
      sqrt: inexact(Math.sqrt),
      exp: inexact(Math.exp),
      log: inexact(Math.log),
      log10: inexact(Math.log10),
      random: () => Math.random(),
    },
  },
  'java.lang.System': {
    methods: {
      currentTimeMillis: () => Date.now(),
      nanoTime,
      lineSeparator: () => '\n',
      getProperty,
      getenv: (name?) => {
        if (name === undefined) return SERVER_FIELDS.env!();
        return Object.hasOwn(process.env, text(name)) ? process.env[text(name)]! : null;
      },
    },
  },
  ...alike('java.lang.System.out java.lang.System.err', { methods: { println: print, print } }),
  'java.lang.Thread': { methods: { sleep, currentThread } },
  'java.math.BigDecimal': {
    create: number,
    constants: { ...DIGITS, ...Object.fromEntries(JAVA_ROUNDING.map((mode) => [`ROUND_${mode}`, mode])) },
    methods: { valueOf: number },
  },
  'java.math.BigInteger': { create: parseWhole, constants: DIGITS, methods: { valueOf: parseWhole } },
  'java.math.RoundingMode': { constants: named(JAVA_ROUNDING) },
};
