// The Java classes that values would have had. A class is only ever a name.
import { toBinary } from '../../formats/index.ts';
import { isInteger } from '../../values/arithmetic.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { Decimal, isNumber } from '../../values/decimal.ts';
import { DwObject } from '../../values/object.ts';
import { roundToInteger } from '../../values/rounding.ts';
import { isArray, Sequence } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import { isMoment, LocalDateTime } from '../../values/time.ts';
import { type Data, Opaque } from '../../values/value.ts';
import { JavaException } from '../library/exception.ts';
import { number, text, truth } from './convert.ts';
import { isJavaDate } from './dates.ts';
import { simpleName } from './java-object.ts';

export function classOf(data: Data): string {
  if (data instanceof Content) {
    return typeof data.body === 'string' ? 'java.lang.String' : 'java.io.InputStream';
  }
  const value = untag(data);
  if (value === null) return 'org.mule.transport.NullPayload';
  if (typeof value === 'boolean') return 'java.lang.Boolean';
  if (value instanceof Decimal) return 'java.math.BigDecimal';
  if (typeof value === 'number') {
    if (!Number.isInteger(value)) return 'java.lang.Double';
    return (value | 0) === value ? 'java.lang.Integer' : 'java.lang.Long';
  }
  if (value instanceof DwObject) return 'java.util.LinkedHashMap';
  if (isArray(value)) return 'java.util.ArrayList';
  if (value instanceof Binary) return 'byte[]';
  if (value instanceof LocalDateTime) return 'java.sql.Timestamp';
  if (isMoment(value)) return isJavaDate(value) ? 'java.util.Date' : 'java.util.GregorianCalendar';
  return value instanceof Opaque ? value.typeName : 'java.lang.String';
}

type Test = (data: Data) => boolean;

const isBytes: Test = (data) => (data instanceof Content ? data.body : data) instanceof Binary;
/** A transform's JSON or XML is bytes here, whereas a flow may have made a String of it. */
const isText: Test = (data) => typeof (data instanceof Content ? data.body : data) === 'string';

const FAMILIES: readonly (readonly [RegExp, Test])[] = [
  [/^(Object|Serializable)$/, (data) => data !== null],
  [/^NullPayload$/, (data) => data === null],
  [/^(String|CharSequence)$/, isText],
  [/^(Boolean|boolean)$/, (data) => typeof data === 'boolean'],
  [/^(Integer|Long|Short|BigInteger|int|long)$/, (data) => isNumber(data) && isInteger(data)],
  [/^(Double|Float|BigDecimal|double|float)$/, (data) => isNumber(data) && !Number.isInteger(data)],
  [/^Number$/, isNumber],
  [
    /^(Map|HashMap|LinkedHashMap|TreeMap|CaseInsensitiveHashMap|ParameterMap)$/,
    (data) => data instanceof DwObject,
  ],
  [
    /^(List|ArrayList|LinkedList|CopyOnWriteArrayList|Collection|Iterable|Set|HashSet)$|^[A-Z]\w+\[\]$/,
    isArray,
  ],
  [/^(Iterator|ConsumerIterator)$/, (data) => data instanceof Sequence],
  [/^(byte\[\]|\[B|\w*InputStream)$/, isBytes],
  [/^(Date|Timestamp|Calendar|GregorianCalendar|DateTime)$/, isMoment],
  [/^(StringBuilder|StringBuffer)$/, (data) => classOf(data) === 'java.lang.StringBuilder'],
];

/** A test for instances of a class, or `undefined` if no value here can stand for one. */
export function instanceTest(className: string): Test | undefined {
  const name = simpleName(className);
  if (/(Exception|Error|Throwable|Fault)$/.test(name)) {
    return (data) => data instanceof JavaException && data.isA(className);
  }
  const test = FAMILIES.find(([names]) => names.test(name))?.[1];
  return test && ((data) => test(data instanceof Content ? data : untag(data)));
}

type Conversion = (data: Data) => Data;

const CONVERSIONS: readonly (readonly [RegExp, Conversion])[] = [
  [
    /^(int|long|short|byte|Integer|Long|Short|Byte|BigInteger)$/,
    (data) => roundToInteger(number(data), 'DOWN'),
  ],
  [/^(double|float|Double|Float|BigDecimal)$/, number],
  [/^(boolean|Boolean)$/, truth],
  [/^String$/, text],
  [/^char$/, (data) => (typeof data === 'number' ? String.fromCharCode(data) : text(data))],
  [/^(byte\[\]|\[B|InputStream)$/, (data) => toBinary(data)],
];

/** What a cast, a typed variable or `payloadAs` does. For most classes that is nothing. */
export function conversionTo(className: string): Conversion | undefined {
  const convert = CONVERSIONS.find(([names]) => names.test(simpleName(className)))?.[1];
  return convert && ((data) => (data === null ? null : convert(data)));
}
