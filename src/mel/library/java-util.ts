import { randomUUID } from 'node:crypto';
import { decodeText, encodeText } from '../../values/charset.ts';
import type { DwObject } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import { LocalTime, ZonedDateTime } from '../../values/time.ts';
import { checkedTime } from '../../values/time-arithmetic.ts';
import type { Data, Value } from '../../values/value.ts';
import { dateTimeAt, systemZone } from '../../values/zone.ts';
import { integer, list, map, storable, text, textArgument } from '../runtime/convert.ts';
import { javaDate } from '../runtime/dates.ts';
import { newMap, put } from '../runtime/edit.ts';
import { order, strictlyEqual } from '../runtime/operators.ts';
import { CALENDAR_CONSTANTS, Calendar } from './calendar.ts';
import { copyOf, newSet, nothing } from './collections.ts';
import { isoMoment, zoneOf } from './dates.ts';
import { Formatter } from './formatters.ts';
import { alike, type JavaClass, variadic } from './java-class.ts';
import { PATTERN_FLAGS, Pattern, regexOf } from './patterns.ts';
import { BASE64_DECODER, BASE64_ENCODER, RANDOM } from './services.ts';

/** The argument of a collection's constructor: its first items, or a capacity. */
function initialItems(source: Data | undefined): Value[] {
  return source === undefined || typeof source === 'number' ? [] : [...list(source)];
}

function calendarNow(zone?: Data): Calendar {
  return new Calendar(dateTimeAt(Date.now(), zone === undefined ? systemZone() : zoneOf(zone)));
}

function newCalendar(
  first?: Data,
  month?: Data,
  day?: Data,
  hour?: Data,
  minute?: Data,
  second?: Data,
): Calendar {
  if (day === undefined) return calendarNow(first);
  const calendar = new Calendar(ZonedDateTime.now(systemZone()).with(LocalTime.MIDNIGHT));
  calendar.setAll([first, month, day, hour, minute, second]);
  return calendar;
}

const timeAt = (millis: Data): ZonedDateTime => checkedTime(() => javaDate(integer(millis)));

function urlEncode(data: Data, charset?: Data): string {
  return textArgument(data).replace(/[^\w.*-]+/g, (run) =>
    encodeText(run, text(charset ?? 'UTF-8'))
      .toString('hex')
      .toUpperCase()
      .replace(/../g, '%$&')
      .replaceAll('%20', '+'),
  );
}

function urlDecode(data: Data, charset?: Data): string {
  return textArgument(data)
    .replaceAll('+', ' ')
    .replace(/(?:%[\da-f]{2})+/gi, (run) =>
      decodeText(Buffer.from(run.replaceAll('%', ''), 'hex'), text(charset ?? 'UTF-8')),
    );
}

export const JAVA_UTIL: Record<string, JavaClass> = {
  ...alike(
    'java.util.ArrayList java.util.LinkedList java.util.Vector java.util.concurrent.CopyOnWriteArrayList',
    {
      create: initialItems,
    },
  ),
  ...alike('java.util.HashSet java.util.LinkedHashSet', {
    create: (source?) => newSet(initialItems(source)),
  }),
  ...alike(
    'java.util.HashMap java.util.LinkedHashMap java.util.Hashtable java.util.concurrent.ConcurrentHashMap',
    {
      create: (source?) =>
        source === undefined || typeof source === 'number' ? newMap() : copyOf(map(source)),
    },
  ),
  'java.util.Arrays': {
    methods: {
      asList: variadic((items) =>
        items.length === 1 && isArray(items[0]) ? [...list(items[0])] : items.map(storable),
      ),
      toString: (items: Data) => text(items),
    },
  },
  'java.util.Collections': {
    methods: {
      emptyList: () => [],
      emptyMap: newMap,
      singletonList: (item) => [storable(item)],
      singletonMap(key, value) {
        const result = newMap();
        put(result, text(key), value);
        return result;
      },
      sort: (items) => nothing((list(items) as Value[]).sort(order)),
      reverse: (items) => nothing((list(items) as Value[]).reverse()),
      max: (items) => list(items).toSorted(order).at(-1) ?? null,
      min: (items) => list(items).toSorted(order)[0] ?? null,
      frequency: (items, wanted) => list(items).filter((item) => strictlyEqual(item, wanted)).length,
      synchronizedList: list,
      synchronizedMap: (source): DwObject => map(source),
    },
  },
  'java.util.Objects': {
    methods: { equals: strictlyEqual, isNull: (data) => data === null, nonNull: (data) => data !== null },
  },
  'java.util.UUID': { methods: { randomUUID: () => randomUUID(), fromString: textArgument } },
  'java.util.Random': { create: () => RANDOM },
  'java.util.Base64': { methods: { getEncoder: () => BASE64_ENCODER, getDecoder: () => BASE64_DECODER } },
  'java.util.Date': { create: (millis?) => timeAt(millis ?? Date.now()) },
  ...alike('java.util.Calendar java.util.GregorianCalendar', {
    create: newCalendar,
    constants: CALENDAR_CONSTANTS,
    methods: { getInstance: calendarNow },
  }),
  'java.util.TimeZone': {
    methods: { getTimeZone: (id) => zoneOf(id).id(), getDefault: () => systemZone().id() },
  },
  'java.util.Locale': {
    create: (language, country?) =>
      country === undefined ? text(language) : `${text(language)}-${text(country)}`,
    constants: {
      US: 'en-US',
      UK: 'en-GB',
      ENGLISH: 'en',
      ROOT: 'en',
      FRENCH: 'fr',
      FRANCE: 'fr-FR',
      GERMAN: 'de',
      GERMANY: 'de-DE',
    },
  },
  'java.util.regex.Pattern': {
    constants: PATTERN_FLAGS,
    methods: {
      compile: (pattern, flags?) => new Pattern(regexOf(pattern, flags)),
      matches: (pattern, input) => regexOf(pattern).whole.test(textArgument(input)),
      quote: (literal) => textArgument(literal).replace(/[^\w\s\u0080-\uffff]/g, '\\$&'),
    },
  },
  'java.text.SimpleDateFormat': {
    create: (pattern, locale?) => new Formatter('java.text.SimpleDateFormat', pattern, locale),
  },
  'java.text.DecimalFormat': { create: (pattern) => new Formatter('java.text.DecimalFormat', pattern) },
  'java.sql.Timestamp': {
    create: (millis) => timeAt(millis).toLocalDateTime(),
    methods: { valueOf: (written: Data) => isoMoment(textArgument(written)) },
  },
  'java.sql.Date': {
    create: (millis) => timeAt(millis).toLocalDate(),
    methods: { valueOf: (written: Data) => isoMoment(textArgument(written)) },
  },
  'java.time.Instant': { methods: { now: () => dateTimeAt(Date.now(), zoneOf('UTC')) } },
  'java.net.URLEncoder': { methods: { encode: urlEncode } },
  'java.net.URLDecoder': { methods: { decode: urlDecode } },
  'java.nio.charset.StandardCharsets': {
    constants: { UTF_8: 'UTF-8', UTF_16: 'UTF-16', ISO_8859_1: 'ISO-8859-1', US_ASCII: 'US-ASCII' },
  },
};
