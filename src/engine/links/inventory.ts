import { everyItem, type Path, parsePath } from '../../api/path.ts';
import { select } from '../../model/paths.ts';
import { child, textOf } from '../../util/json.ts';
import type { Subject } from '../match/read.ts';

/** A list in which a parent names its children, one item each. */
export class Inventory {
  /** What must be read of the parent. */
  readonly paths: readonly Path[];
  readonly #items: Path;
  readonly #fields: readonly string[];

  constructor(list: string, fields: readonly string[]) {
    this.#items = [...parsePath(list), everyItem];
    this.#fields = fields;
    this.paths = fields.map((field) => [...this.#items, field]);
  }

  /** Each item's fields, in order. An absent field, such as the core group, is an empty string. */
  of({ object }: Subject): string[][] {
    return select(object.body, this.#items).map((item) =>
      this.#fields.map((field) => textOf(child(item, field)) ?? ''),
    );
  }
}
