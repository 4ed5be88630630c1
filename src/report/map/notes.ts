import type { StatusProblem } from '../../api/status.ts';
import type { AbsenceReason, Calculation, Explanation, KeyExplanation, Provenance } from '../../engine/index.ts';
import type { ObjectRef } from '../../model/object-ref.ts';
import type { KeyForecast } from '../../oneshot/forecast.ts';
import type { Finding } from '../audit/findings.ts';
import type { Derivation, MapFinding, MapKey, MapProblem, MapStanding, Note, NoteState, Offer } from './data.ts';
import { Table } from './table.ts';

/** The reasons that make a missing key a gap: a rule would write it, or would if the object had not opted out. */
const wanting: readonly AbsenceReason[] = ['no-value', 'skipped', 'namespace-unknown'];

function stateOf({ state, notOffered, problems }: KeyExplanation): NoteState {
  if (state !== 'absent') return state;
  if (problems.length > 0 || notOffered.some(({ reason }) => wanting.includes(reason))) return 'gap';
  const ruled = notOffered.filter(({ rule }) => rule !== undefined);
  return ruled.length > 0 && ruled.every(({ reason }) => reason === 'not-reached') ? 'unreached' : 'absent';
}

function problem({ reason, message, remedy }: StatusProblem): MapProblem {
  return { reason, message, remedy };
}

function derivation({ expression, tag, rows }: Calculation): Derivation {
  return { expression, tag, rows: rows.flatMap(({ table, line }) => (line === undefined ? [] : { table, line })) };
}

/** Turns explanations into the map's tables. No row names the object that it is about, so objects can share rows. */
export class Notebook {
  readonly keys = new Table<MapKey>();
  readonly values = new Table<string>();
  readonly notes = new Table<Note>();
  readonly standings = new Table<MapStanding>();
  readonly findings = new Table<MapFinding>();
  readonly #indexOf: (object: ObjectRef) => number;

  constructor(indexOf: (object: ObjectRef) => number) {
    this.#indexOf = indexOf;
  }

  standing({ parents, missingParents, unlinked, policies, problems, deleting, sensitive }: Explanation): number {
    return this.standings.indexOf({
      parents: parents.map(({ object, link }) => ({ object: this.#indexOf(object), link })),
      missingParents,
      unlinked: unlinked?.map(({ object, link, message }) => ({ object: this.#indexOf(object), link, message })),
      policies,
      problems: problems.map(problem),
      deleting,
      sensitive,
    });
  }

  finding({ finding: reason, field, key, template, message, remedy }: Finding): number {
    const index = field && key !== undefined ? this.keys.indexOf({ field, key }) : undefined;
    return this.findings.indexOf({ reason, key: index, template, message, remedy });
  }

  note(explained: KeyForecast): number {
    const { field, key, template, value, present, from, writtenBy, held } = explained;
    const steps = from?.path ?? [];
    const path = steps
      .slice(0, -1)
      .map(({ object }, index) => ({ object: this.#indexOf(object), link: steps[index + 1]?.link ?? '' }));
    return this.notes.indexOf({
      key: this.keys.indexOf({ field, key }),
      template,
      state: stateOf(explained),
      value: this.#value(value),
      present: this.#value(present),
      after: this.#value(explained.after),
      withheld: explained.change?.withheld || undefined,
      derived: explained.computed?.map(derivation),
      pending: value === present ? undefined : { present: this.#value(present) },
      from: from && { ...this.#offer(from), path },
      writtenBy: from ? undefined : writtenBy?.policy,
      displaced: this.#value(explained.displaced),
      held: held?.message,
      lockedBy: explained.lockedBy,
      handedOnBy: explained.handedOnBy,
      lost: explained.lost.map((loss) => ({ ...this.#offer(loss), message: loss.message })),
      notOffered: explained.notOffered.map(({ policy, rule, reason, message }) => ({ policy, rule, reason, message })),
      problems: explained.problems.map(problem),
    });
  }

  #value(value: string | undefined): number | undefined {
    return value === undefined ? undefined : this.values.indexOf(value);
  }

  #offer({ value, policy, rule, source, sourceKey }: Provenance): Offer {
    return {
      value: this.values.indexOf(value),
      policy,
      rule,
      source: source && this.#indexOf(source),
      sourceKey: sourceKey?.key,
    };
  }
}
