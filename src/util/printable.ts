const unprintable = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

function spelledOut(character: string): string {
  if (character === '\n') return '\\n';
  if (character === '\t') return '\\t';
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** One line that is safe for a terminal: control and direction characters are spelled out. */
export function printable(text: string): string {
  return text.replace(unprintable, spelledOut);
}

/** As `printable`, but line feeds stay. The escapes are JSON's, so JSON and double-quoted YAML keep their meaning. */
export function printableLines(text: string): string {
  return text.replace(unprintable, (character) => (character === '\n' ? character : spelledOut(character)));
}

/** Short enough for a message, and on one line. */
export function quoted(value: string): string {
  return printable(JSON.stringify(value.length > 80 ? `${value.slice(0, 77)}...` : value));
}
