// Managed clusters edit every webhook's selectors, to keep it away from their own namespaces.
import { isDeepStrictEqual } from 'node:util';

interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[];
}

interface Selector {
  readonly matchLabels?: Readonly<Record<string, string>>;
  readonly matchExpressions?: readonly Requirement[];
}

interface WithSelectors {
  readonly name: string;
  readonly namespaceSelector?: Selector;
  readonly objectSelector?: Selector;
}

const excluding = ['NotIn', 'DoesNotExist'];

/** Whether a registered requirement is the wanted one, perhaps with more values excluded. */
function covers(registered: Requirement, wanted: Requirement): boolean {
  if (registered.key !== wanted.key || registered.operator !== wanted.operator) return false;
  if (wanted.operator !== 'NotIn') return isDeepStrictEqual(registered.values, wanted.values);
  return (wanted.values ?? []).every((value) => registered.values?.includes(value));
}

/** Accepts added requirements that only exclude. Any other would switch the webhook off nearly everywhere. */
function accepts(registered: Selector = {}, wanted: Selector = {}): boolean {
  const [has, wants] = [registered.matchExpressions ?? [], wanted.matchExpressions ?? []];
  return (
    isDeepStrictEqual(registered.matchLabels, wanted.matchLabels) &&
    wants.every((requirement) => has.some((each) => covers(each, requirement))) &&
    has.every(
      (requirement) => excluding.includes(requirement.operator) || wants.some((each) => covers(requirement, each)),
    )
  );
}

/** Whether the registered webhooks are the wanted ones, apart from exclusions added to their selectors. */
export function isRegistered(registered: readonly WithSelectors[], wanted: readonly WithSelectors[]): boolean {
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

/** The labels by which the selectors exclude objects, except for the namespace's name, which nobody can change. */
export function labelsExcludedBy(webhooks: readonly WithSelectors[]): string[] {
  const keys = webhooks
    .flatMap(({ namespaceSelector, objectSelector }) => [namespaceSelector, objectSelector])
    .flatMap((selector) => selector?.matchExpressions ?? [])
    .filter(({ key, operator }) => excluding.includes(operator) && key !== 'kubernetes.io/metadata.name')
    .map(({ key }) => key);
  return [...new Set(keys)].sort();
}
