// Names and symbols by locale. American English is built in, because the first use of Intl is slow.
import { cached } from './cache.ts';

export const DEFAULT_LOCALE = 'en-US';

export type NameWidth = 'short' | 'long' | 'narrow';
export type NameKind = 'month' | 'standaloneMonth' | 'weekday' | 'era' | 'halfDay' | 'quarter';

export interface WeekRule {
  /** 1 is Monday and 7 is Sunday. */
  readonly firstDay: number;
  /** How many days of a week must lie in a year for it to be week 1. */
  readonly minimalDays: number;
}

export interface NumberSymbols {
  readonly point: string;
  readonly grouping: string;
  readonly minus: string;
  readonly currencySign: string;
  readonly currencyCode: string;
}

const MONTHS = 'January February March April May June July August September October November December';
const ENGLISH_NAMES: Record<NameKind, readonly string[]> = {
  month: MONTHS.split(' '),
  standaloneMonth: MONTHS.split(' '),
  weekday: 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' '),
  era: ['Before Christ', 'Anno Domini'],
  halfDay: ['AM', 'PM'],
  quarter: ['1st quarter', '2nd quarter', '3rd quarter', '4th quarter'],
};

/** Intl cannot tell a region's currency. */
const CURRENCY_REGIONS = Object.entries({
  USD: 'US',
  EUR: 'AT BE CY DE EE ES FI FR GR HR IE IT LT LU LV MT NL PT SI SK',
  ARS: 'AR',
  AUD: 'AU',
  BRL: 'BR',
  CAD: 'CA',
  CHF: 'CH',
  CNY: 'CN',
  DKK: 'DK',
  GBP: 'GB',
  INR: 'IN',
  JPY: 'JP',
  MXN: 'MX',
  NOK: 'NO',
  NZD: 'NZ',
  PLN: 'PL',
  SEK: 'SE',
  SGD: 'SG',
  ZAR: 'ZA',
});

/** The tag for `de`, `pt_BR` or `ES`. As in Java, a locale that is not known falls back to the default. */
export const localeTag: (text: string) => string = cached((text) => {
  const tag = text.replaceAll('_', '-');
  if (/^en(-US)?$/i.test(tag) || !/^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?$/i.test(tag))
    return DEFAULT_LOCALE;
  return Intl.DateTimeFormat.supportedLocalesOf(tag)[0] ?? DEFAULT_LOCALE;
});

/** In calendar order; weekdays start on Monday. */
export function namesOf(kind: NameKind, width: NameWidth, locale: string): readonly string[] {
  if (locale === DEFAULT_LOCALE || kind === 'quarter') return englishNames(kind, width);
  const read = (
    options: Intl.DateTimeFormatOptions,
    type: string,
    at: (index: number) => number,
  ): string[] => {
    const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: 'UTC', calendar: 'gregory' });
    const nameAt = (index: number): string =>
      format.formatToParts(at(index)).find((part) => part.type === type)?.value ?? '';
    return ENGLISH_NAMES[kind].map((_, index) => nameAt(index));
  };
  const inMonth = (index: number): number => Date.UTC(2001, index);
  switch (kind) {
    case 'month': {
      const names = read({ month: width, day: 'numeric' }, 'month', inMonth);
      return /^\d+$/.test(names[0]!) ? namesOf('standaloneMonth', width, locale) : names;
    }
    case 'standaloneMonth': {
      const format = new Intl.DateTimeFormat(locale, { month: width, timeZone: 'UTC', calendar: 'gregory' });
      return ENGLISH_NAMES.month.map((_, index) => format.format(inMonth(index)));
    }
    case 'weekday':
      return read({ weekday: width, month: 'long', day: 'numeric' }, 'weekday', (day) =>
        Date.UTC(2001, 0, day + 1),
      );
    case 'era':
      return read({ era: width, year: 'numeric' }, 'era', (index) => Date.UTC(index === 0 ? -1 : 2001, 0));
    case 'halfDay':
      return read({ hour: 'numeric', hour12: true }, 'dayPeriod', (index) =>
        Date.UTC(2001, 0, 1, index * 12 + 1),
      );
  }
}

function englishNames(kind: NameKind, width: NameWidth): readonly string[] {
  const names = ENGLISH_NAMES[kind];
  if (width === 'long') return names;
  if (width === 'narrow') return names.map((name) => name.slice(0, 1));
  if (kind === 'era') return ['BC', 'AD'];
  return names.map((name) => (kind === 'quarter' ? `Q${name[0]}` : name.slice(0, 3)));
}

interface WeekInfo {
  readonly firstDay: number;
  readonly minimalDays?: number;
}

export function weekRuleOf(locale: string): WeekRule {
  const sundays = { firstDay: 7, minimalDays: 1 };
  if (locale === DEFAULT_LOCALE) return sundays;
  const details: Intl.Locale & { weekInfo?: WeekInfo; getWeekInfo?(): WeekInfo } = new Intl.Locale(locale);
  const info = details.getWeekInfo?.() ?? details.weekInfo;
  if (details.region === undefined || info === undefined) return sundays;
  return { firstDay: info.firstDay, minimalDays: info.minimalDays ?? (info.firstDay === 1 ? 4 : 1) };
}

export function numberSymbolsOf(locale: string): NumberSymbols {
  if (locale === DEFAULT_LOCALE) {
    return { point: '.', grouping: ',', minus: '-', currencySign: '$', currencyCode: 'USD' };
  }
  const region = new Intl.Locale(locale).region ?? 'none';
  const currency = CURRENCY_REGIONS.find(([, regions]) => regions.includes(region))?.[0] ?? 'XXX';
  const symbol = (type: string, options?: Intl.NumberFormatOptions): string =>
    new Intl.NumberFormat(locale, options).formatToParts(-1234567.5).find((part) => part.type === type)!
      .value;
  return {
    point: symbol('decimal'),
    grouping: symbol('group'),
    minus: symbol('minusSign'),
    currencySign: symbol('currency', { style: 'currency', currency }),
    currencyCode: currency,
  };
}
