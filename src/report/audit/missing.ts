import type { ObjectHandle } from '../../engine/index.ts';
import { refTo } from '../../model/object-ref.ts';
import type { Forecast, KeyForecast, ObjectForecast } from '../../oneshot/forecast.ts';
import { isBlank, type RequiredKey } from '../coverage.ts';
import type { Finding } from './findings.ts';

type Cause = Pick<Finding, 'value' | 'offered' | 'policy' | 'message' | 'remedy'>;

const setIt = 'Set it on the object or on a source above it, or add a fallback rule.';

/** Says why an object lacks a required key. */
export function missing(forecast: Forecast, handle: ObjectHandle, { key, field }: RequiredKey): Finding {
  const explained = forecast.explain(handle, [key]);
  const atTop = explained.keys.filter(({ template }) => !template);
  const wanted = atTop.filter((each) => each.field === (field ?? each.field));
  const other = atTop.find((each) => !wanted.includes(each) && each.after !== undefined);
  const cause =
    (field && empty(wanted)) ?? unwritten(wanted) ?? (other && misplaced(other)) ?? notOffered(explained, wanted);
  return { finding: 'Missing', object: refTo(handle.object), field, key, ...cause };
}

function unwritten(keys: readonly KeyForecast[]): Cause | undefined {
  const offered = keys.find(({ from }) => from);
  if (!offered) return undefined;
  const pending = {
    message: 'it is handed down, but not written yet',
    remedy: 'Run "heirloom sync", or the controller.',
  };
  const { message, remedy } = offered.problems[0] ?? pending;
  return { offered: offered.value, policy: offered.from?.policy, message, remedy };
}

function empty(keys: readonly KeyForecast[]): Cause | undefined {
  const blank = keys.find(({ after }) => after !== undefined && isBlank(after));
  if (!blank) return undefined;
  const remedy = blank.from
    ? 'Give it a value at its source.'
    : 'Give it a value, or remove it so that one is handed down.';
  return { value: blank.after, policy: blank.from?.policy, message: 'it is there, but empty', remedy };
}

function misplaced({ field, after }: KeyForecast): Cause {
  const [is, into] =
    field === 'labels' ? ['a label, not an annotation', 'Annotations'] : ['an annotation, not a label', 'Labels'];
  return { value: after, message: `it is ${is}`, remedy: `Move it, or hand it down with "into: ${into}".` };
}

function notOffered({ policies }: ObjectForecast, keys: readonly KeyForecast[]): Cause {
  const absences = keys.flatMap((each) => each.notOffered);
  // A policy that reaches the object has more to say than one that does not.
  const why = absences.find(({ reason }) => reason !== 'not-reached') ?? absences[0];
  if (why?.reason === 'not-reached' && policies.length === 0) {
    const remedy = 'Widen "from" or "through" so that a policy reaches it, or set it on the object.';
    return { policy: why.policy, message: `no policy reaches it: ${why.message}`, remedy };
  }
  const { policy, message = 'no value is handed down' } = keys.flatMap(({ lost }) => lost)[0] ?? why ?? {};
  const accept = 'Set it in the manifest of the object, or let the rule write it if its reaction is acceptable.';
  return { policy, message, remedy: why?.reason === 'sensitive' ? accept : setIt };
}
