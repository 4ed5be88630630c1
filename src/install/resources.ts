import { and, call, type Expression, entryOf, refuse, text, when } from './template.ts';
import { value } from './values.ts';

const units: Readonly<Record<string, number>> = Object.fromEntries([
  ...['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'].map((unit, index) => [unit, Number(`1e${3 * index - 9}`)]),
  ...['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'].map((unit, index) => [unit, 1024 ** (index + 1)]),
]);

function amountOf(quantity: Expression): Expression {
  const part = (pattern: string) =>
    call('regexFind', [pattern, text`${quantity}`], ([, whole]) => new RegExp(pattern).exec(String(whole))?.[0]);
  const factor = call('get', [units, part('[A-Za-z]*$')], ([, unit]) => units[String(unit)]);
  // Helm multiplies decimals exactly, so that 700m is 0.7.
  return call('mulf', [part('[0-9.]+([eE][-+]?[0-9]+)?'), factor], ([number, by]) =>
    Number((Number(number) * Number(by)).toPrecision(15)),
  );
}

/** The limit may be a default that the user has never seen. */
export const resourceChecks = ['cpu', 'memory'].map((name) => {
  const request = entryOf(value('resources').field('requests'), name, '');
  const limit = entryOf(value('resources').field('limits'), name, '');
  const isAbove = call('gt', [amountOf(request), amountOf(limit)], ([one, other]) => Number(one) > Number(other));
  return when(
    and(request, limit, isAbove),
    refuse(text`resources.requests.${name} is ${request}, above the limit of ${limit}: raise resources.limits.${name}`),
  );
});
