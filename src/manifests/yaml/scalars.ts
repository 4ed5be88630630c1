// kubectl reads YAML 1.1 and other tools read 1.2, so a plain scalar is a string only if it is one in both.
const words = new Map<string, boolean | null>([
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
  ...'y Y yes Yes YES on On ON true True TRUE'.split(' ').map((word) => [word, true] as const),
  ...'n N no No NO off Off OFF false False FALSE'.split(' ').map((word) => [word, false] as const),
]);
const integer = /^[-+]?0(?:x[\da-f]+|o?[0-7]+|b[01]+)$/i;
const decimal = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
/** Scalars that some YAML readers take for another type: dates, base-60 numbers, infinity and the like. */
const otherTypes =
  /^(?:[-+]?\.(?:inf|Inf|INF|nan|NaN|NAN)|[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?|[-+]?0[xb]_+|[-+]?(?:\._*|\.?_*[eE][-+]?\d+)|\d{4}-\d\d?-\d\d?(?:(?:[Tt]|[ \t]+)\d\d?:\d\d?:\d\d?(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)?|<<|=)$/;
const syntax = /^[\s,[\]{}#&*!|>'"%@`]|^[-?:](?: |$)|^(?:---|\.\.\.)(?: |$)|: | #|[\s:]$/;
const flowSyntax = /[,[\]{}?]|^:/;
const unprintable = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u;

/** What kubectl reads for an unquoted scalar. */
export function plainValue(text: string): string | number | boolean | null {
  const word = text.length <= 5 ? words.get(text) : undefined;
  if (word !== undefined) return word;
  if (!'0123456789+-.'.includes(text.charAt(0))) return text;
  const digits = text.replaceAll('_', '');
  if (integer.test(digits)) {
    const magnitude = Number(digits.replace(/^[-+]/, '').replace(/^0(?=\d)/, '0o'));
    return digits.startsWith('-') ? -magnitude : magnitude;
  }
  return decimal.test(digits) ? Number(digits) : text;
}

export function doubleQuoted(text: string): string {
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function singleQuoted(text: string): string {
  return unprintable.test(text) ? doubleQuoted(text) : `'${text.replaceAll("'", "''")}'`;
}

/** One line of YAML for a string, quoted only where some reader would otherwise read something else. */
export function stringText(text: string, inFlow: boolean): string {
  const plain =
    plainValue(text) === text &&
    !otherTypes.test(text) &&
    !syntax.test(text) &&
    !unprintable.test(text) &&
    !(inFlow && flowSyntax.test(text));
  return plain ? text : doubleQuoted(text);
}
