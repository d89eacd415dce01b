// Mule's own classes, and the Apache Commons helpers that it ships.
import { createHash, randomUUID } from 'node:crypto';
import { toBinary } from '../../formats/index.ts';
import { decodeText } from '../../values/charset.ts';
import { parseNumber } from '../../values/decimal.ts';
import type { Data } from '../../values/value.ts';
import { bytesArgument, integer, list, text, textArgument } from '../runtime/convert.ts';
import { newDateTime, newJodaTime, zoneOf } from './dates.ts';
import { JavaException } from './exception.ts';
import { alike, type JavaClass, named, type StaticMethod } from './java-class.ts';
import { base64Bytes, base64Text } from './services.ts';

/** A helper that gives null for null. */
function ofText(work: (self: string, first: Data, second: Data) => Data): StaticMethod {
  return (data, first, second) => (data === null ? null : work(text(data), first, second));
}

const isEmpty = (data: Data): boolean => text(data ?? '') === '';
const isNumeric = (data: Data): boolean => /^\d+$/.test(text(data));
const isBlank = (data: Data): boolean => text(data ?? '').trim() === '';

function before(self: string, index: number): string {
  return index < 0 ? self : self.slice(0, index);
}

function after(self: string, index: number, separator: Data): string {
  return index < 0 ? '' : self.slice(index + text(separator).length);
}

const STRING_UTILS: JavaClass = {
  constants: { EMPTY: '' },
  methods: {
    isEmpty,
    isBlank,
    isNotEmpty: (data) => !isEmpty(data),
    isNotBlank: (data) => !isBlank(data),
    isNumeric,
    equals: (left, right) => (left === null || right === null ? left === right : text(left) === text(right)),
    contains: (whole, part) => whole !== null && part !== null && text(whole).includes(text(part)),
    defaultString: (data, fallback?) => text(data ?? fallback ?? ''),
    defaultIfEmpty: (data, fallback) => (isEmpty(data) ? (fallback ?? null) : data),
    defaultIfBlank: (data, fallback) => (isBlank(data) ? (fallback ?? null) : data),
    trimToEmpty: (data) => text(data ?? '').trim(),
    trimToNull: (data) => text(data ?? '').trim() || null,
    join: (items, separator?) =>
      items === null
        ? null
        : list(items)
            .map((item) => text(item ?? ''))
            .join(text(separator ?? '')),
    trim: ofText((self) => self.trim()),
    upperCase: ofText((self) => self.toUpperCase()),
    lowerCase: ofText((self) => self.toLowerCase()),
    capitalize: ofText((self) => self.charAt(0).toUpperCase() + self.slice(1)),
    left: ofText((self, count) => self.slice(0, Math.max(integer(count), 0))),
    right: ofText((self, count) => self.slice(Math.max(self.length - integer(count), 0))),
    leftPad: ofText((self, width, filler) => self.padStart(integer(width), text(filler ?? ' '))),
    rightPad: ofText((self, width, filler) => self.padEnd(integer(width), text(filler ?? ' '))),
    substringBefore: ofText((self, separator) => before(self, self.indexOf(text(separator)))),
    substringBeforeLast: ofText((self, separator) => before(self, self.lastIndexOf(text(separator)))),
    substringAfter: ofText((self, separator) => after(self, self.indexOf(text(separator)), separator)),
    substringAfterLast: ofText((self, separator) =>
      after(self, self.lastIndexOf(text(separator)), separator),
    ),
    replace: ofText((self, from, to) => self.replaceAll(textArgument(from), () => textArgument(to))),
  },
};

function digest(algorithm: string): StaticMethod {
  return (data) => createHash(algorithm).update(bytesArgument(data).bytes()).digest('hex');
}

export const MULE_CLASSES: Record<string, JavaClass> = {
  'org.mule.el.datetime.DateTime': { create: newDateTime },
  'org.joda.time.DateTime': {
    create: newJodaTime,
    methods: {
      now: (zone?) => newJodaTime(null, zone),
      parse: (written: Data) => newDateTime(textArgument(written)),
    },
  },
  'org.joda.time.DateTimeZone': { constants: { UTC: 'UTC' }, methods: { forID: (id) => zoneOf(id).id() } },
  'org.mule.util.ExceptionUtils': {
    methods: {
      containsType: (error, type) =>
        error instanceof JavaException && error.chain.some((link) => link.isA(text(type))),
    },
  },
  ...alike('org.mule.util.NumberUtils org.apache.commons.lang.math.NumberUtils', {
    methods: {
      isNumber: (data) => parseNumber(text(data)) !== undefined,
      isDigits: isNumeric,
      toInt: (data, fallback?) => (/^[-+]?\d+$/.test(text(data)) ? integer(data) : (fallback ?? 0)),
    },
  }),
  'org.apache.commons.codec.binary.StringUtils': {
    methods: { newStringUtf8: ofText((self) => self), getBytesUtf8: ofText((self) => toBinary(self)) },
  },
  'org.mule.transport.NullPayload': { methods: { getInstance: () => null } },
  'org.mule.api.transport.PropertyScope': {
    constants: named(['INBOUND', 'OUTBOUND', 'INVOCATION', 'SESSION']),
  },
  'org.mule.util.UUID': { methods: { getUUID: () => randomUUID() } },
  ...alike(
    'org.mule.util.StringUtils org.apache.commons.lang.StringUtils org.apache.commons.lang3.StringUtils',
    STRING_UTILS,
  ),
  ...alike('org.mule.util.IOUtils org.apache.commons.io.IOUtils', {
    methods: {
      toString: (data: Data, charset?: Data) =>
        charset === undefined ? text(data) : decodeText(bytesArgument(data).bytes(), text(charset)),
      toByteArray: (data) => bytesArgument(data),
    },
  }),
  'org.apache.commons.codec.binary.Base64': {
    methods: {
      encodeBase64String: base64Text,
      encodeBase64: (data) => toBinary(base64Text(data)),
      decodeBase64: base64Bytes,
    },
  },
  'org.apache.commons.codec.digest.DigestUtils': {
    methods: {
      md5Hex: digest('md5'),
      sha1Hex: digest('sha1'),
      sha256Hex: digest('sha256'),
      sha512Hex: digest('sha512'),
    },
  },
};
