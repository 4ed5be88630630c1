// Managed clusters edit every webhook's selectors, to keep it away from their own namespaces.
import { isDeepStrictEqual } from 'node:util';

interface Term {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[];
}

interface Selector {
  readonly matchLabels?: Readonly<Record<string, string>>;
  readonly matchExpressions?: readonly Term[];
}

interface Selecting {
  readonly name: string;
  readonly namespaceSelector?: Selector;
  readonly objectSelector?: Selector;
}

const excluding = ['NotIn', 'DoesNotExist'];

/** Whether a registered term is the wanted one, perhaps with more values excluded. */
function covers(registered: Term, wanted: Term): boolean {
  if (registered.key !== wanted.key || registered.operator !== wanted.operator) return false;
  if (wanted.operator !== 'NotIn') return isDeepStrictEqual(registered.values, wanted.values);
  return (wanted.values ?? []).every((value) => registered.values?.includes(value));
}

/** A term that only excludes is accepted. Any other would switch the webhook off nearly everywhere. */
function accepts(registered: Selector = {}, wanted: Selector = {}): boolean {
  const [has, wants] = [registered.matchExpressions ?? [], wanted.matchExpressions ?? []];
  return (
    isDeepStrictEqual(registered.matchLabels, wanted.matchLabels) &&
    wants.every((term) => has.some((each) => covers(each, term))) &&
    has.every((term) => excluding.includes(term.operator) || wants.some((each) => covers(term, each)))
  );
}

/** Whether the registered webhooks are the wanted ones, apart from exclusions added to their selectors. */
export function isRegistered(registered: readonly Selecting[], wanted: readonly Selecting[]): boolean {
  return (
    registered.length === wanted.length &&
    wanted.every((webhook, index) => {
      const { namespaceSelector, objectSelector } = webhook;
      const other = registered[index];
      return (
        isDeepStrictEqual({ ...other, namespaceSelector, objectSelector }, webhook) &&
        accepts(other?.namespaceSelector, namespaceSelector) &&
        accepts(other?.objectSelector, objectSelector)
      );
    })
  );
}

/** The labels that the selectors' terms read, other than the namespace's name, which nobody can change. */
export function labelsExcludedBy(webhooks: readonly Selecting[]): string[] {
  const keys = webhooks
    .flatMap(({ namespaceSelector, objectSelector }) => [namespaceSelector, objectSelector])
    .flatMap((selector) => selector?.matchExpressions ?? [])
    .filter(({ key, operator }) => excluding.includes(operator) && key !== 'kubernetes.io/metadata.name')
    .map(({ key }) => key);
  return [...new Set(keys)].sort();
}
