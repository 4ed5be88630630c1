import { CST } from 'yaml';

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

/** What kubectl reads for a scalar in quotes, or undefined if it is not valid. */
export function quotedValue(written: string): string | undefined {
  const double = written[0] === '"';
  const inner = written.slice(1, -1);
  if (!(double ? /[\\\n]/ : /['\n]/).test(inner)) return inner;
  if (double && !/[\t\r\n]|\\[^"\\nrt]/.test(written)) return JSON.parse(written);
  // The library lacks the escape `\'`, and takes an empty line after `\` for a space.
  const source = double ? written.replace(/\\(?:\r?\n((?:[ \t]*\r?\n)+)[ \t]*|[\s\S])/g, forLibrary) : written;
  let valid = !/\n(?:---|\.\.\.)\s/.test(written);
  const token = {
    type: double ? 'double-quoted-scalar' : 'single-quoted-scalar',
    offset: 0,
    indent: 0,
    source,
  } as const;
  const { value } = CST.resolveAsScalar(token, true, () => {
    valid = false;
  });
  return valid ? value : undefined;
}

function forLibrary(escaped: string, emptyLines: string | undefined): string {
  if (emptyLines) return emptyLines.replace(/[^\n]*\n/g, '\\n');
  return escaped === "\\'" ? "'" : escaped;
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
