import { RE2JS } from '@bufbuild/re2';
import { messageOf } from '../../util/message.ts';

/** A regular expression. Matching takes time in proportion to its size times the length of the text. */
export interface Pattern {
  readonly size: number;
  finds(text: string): boolean;
  matchesWhole(text: string): boolean;
}

/** A counted repetition is written out, so `[a-z]{63}` has a size of about 63. */
const largest = 2000;

/** Returns the pattern, or what is wrong with it. */
export function compilePattern(text: string): Pattern | string {
  try {
    const compiled = RE2JS.compile(text);
    const size = compiled.re2Input.prog.numInst();
    if (size > largest) return `the regular expression has over ${largest} steps: use smaller counts in {}`;
    return { size, finds: (each) => compiled.test(each), matchesWhole: (each) => compiled.testExact(each) };
  } catch (error) {
    return `${messageOf(error)}: write a regular expression in RE2's syntax, such as [a-z]+`;
  }
}
