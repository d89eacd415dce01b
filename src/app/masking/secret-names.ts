export const MASK = '****';

const WORD =
  '(?:passwords?|passwd|pwd|passphrase|secrets?|token|authorization|cookies?|(?:api|private|access|secret)[ ._-]?key)';
/** As in `password_hash`, `password2` and Salesforce's `Password__c`. */
const ENDING = String.raw`(?:[ ._-]?(?:hash|value|confirm(?:ation)?|\d\d?))?(?:__c)?`;

/** The source of a pattern for how the name of a secret ends. */
export const SECRET: string = WORD + ENDING;

const SECRET_NAME = new RegExp(String.raw`${SECRET}\]?$`, 'i');
const MENTION = new RegExp(`${WORD}|bearer |basic `, 'i');

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name.trimEnd());
}

/** A quick test, which spares most lines of a log all the others. */
export function mentionsSecret(text: string): boolean {
  return MENTION.test(text);
}
