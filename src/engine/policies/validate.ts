import type { MatcherSpec } from '../../api/matcher.ts';
import type { Issue } from '../../api/parse.ts';
import type { PolicySpec, RuleSpec } from '../../api/policy.ts';
import { anyGlob, isExact } from '../../model/glob.ts';
import { fields, keyIn, nameOfKey } from '../../model/key.ts';
import { Dependencies, excessOf, formulaIssues } from '../computed/formulas.ts';
import { type LinkCatalogue, secretIssues } from '../links/catalogue.ts';
import type { ReservedKeys } from '../match/reserved.ts';
import { requirementIssues } from '../requirements/requirement.ts';
import { InheritedKeys, identityKeys } from './keys.ts';

type At = Issue['path'];

/** What the schema cannot know: which links exist, which keys are reserved, and whether expressions compile. */
export function policyIssues(
  spec: PolicySpec,
  links: LinkCatalogue,
  reserved: ReservedKeys,
  namespace?: string,
): Issue[] {
  const excess = excessOf(spec);
  if (excess) return [excess];
  const loop = new Dependencies().add(spec);
  const stored = spec.rules.flatMap((rule) => rule.inherit?.at ?? []);
  return [
    ...matcherIssues(spec.from, ['spec', 'from'], stored),
    ...formulaIssues(spec, namespace),
    ...(loop ? [loop] : []),
    ...(spec.through ?? []).flatMap((link, index) => {
      const message = links.problem(link);
      return message ? [{ path: ['spec', 'through', index], message }] : [];
    }),
    ...(spec.templatePaths ?? []).flatMap((template, index) =>
      secretIssues(template, [template.path], ['spec', 'templatePaths', index]),
    ),
    ...spec.rules.flatMap((rule, index) => [
      ...matcherIssues(rule.to, ['spec', 'rules', index, 'to']),
      ...matcherIssues(rule.exclude, ['spec', 'rules', index, 'exclude']),
      ...keyIssues(rule, ['spec', 'rules', index], reserved),
      ...(rule.require ? requirementIssues(spec, rule.require, ['spec', 'rules', index, 'require']) : []),
    ]),
  ];
}

/** What is valid, but unlikely to be what its author meant. */
export function policyWarnings({ rules }: PolicySpec): Issue[] {
  return rules.flatMap((rule, index) =>
    [placeholderWarnings, formatWarnings].flatMap((warnings) => warnings(rule, ['spec', 'rules', index])),
  );
}

function placeholderWarnings({ set }: RuleSpec, at: At): Issue[] {
  return Object.entries(set?.annotations ?? {}).flatMap(([key, value]) => {
    const [placeholder] = /\{\{[^{}]{1,80}\}\}|\$\{[^{}]{1,80}\}/.exec(value) ?? [];
    const message = `"set" writes ${placeholder} as it stands; to fill in a value, use "derive" with an expression such as labels.team`;
    return placeholder ? { path: [...at, 'set', 'annotations', key], message } : [];
  });
}

const holdsJson = anyGlob(['ad.datadoghq.com/tags', 'ad.datadoghq.com/*.tags']);

function formatWarnings({ tags }: RuleSpec, at: At): Issue[] {
  if (!tags || tags.format === 'JSON' || !holdsJson(tags.annotation)) return [];
  return [{ path: [...at, 'tags', 'format'], message: `${tags.annotation} is read as JSON: add "format: JSON"` }];
}

function matcherIssues(
  matchers: readonly MatcherSpec[] | undefined,
  at: At,
  alsoRead: readonly string[] = [],
): Issue[] {
  return (matchers ?? []).flatMap((matcher, index) =>
    secretIssues(matcher, [...Object.keys(matcher.fields ?? {}), ...alsoRead], [...at, index]),
  );
}

function keyIssues(
  { inherit, set, derive, tags, identify, remove }: RuleSpec,
  at: At,
  reserved: ReservedKeys,
): Issue[] {
  const refuse = (key: string, ...path: At): Issue[] => {
    const message = `${key} is reserved, since Kubernetes or Heirloom steers by it: use another key`;
    return reserved.neverWritten(key) ? [{ path: [...at, ...path], message }] : [];
  };

  const named = (spec: NonNullable<RuleSpec['remove']>, keys: InheritedKeys, kind: string): Issue[] =>
    fields.flatMap((field) =>
      (spec[field] ?? []).flatMap((glob, index) =>
        isExact(glob) && keys.whyUnread(keyIn(field, glob)) === 'never-written' ? refuse(glob, kind, field, index) : [],
      ),
    );

  if (remove) return named(remove, new InheritedKeys(remove, reserved), 'remove');
  if (identify)
    return Object.values(identityKeys(identify))
      .flatMap((key) => refuse(nameOfKey(key), 'identify'))
      .slice(0, 1);
  if (tags) return refuse(tags.annotation, 'tags', 'annotation');
  if (!inherit) {
    const kind = derive ? 'derive' : 'set';
    return fields.flatMap((field) =>
      Object.keys((derive ?? set)?.[field] ?? {}).flatMap((key) => refuse(key, kind, field, key)),
    );
  }

  const keys = new InheritedKeys(inherit, reserved);
  return [
    ...named(inherit, keys, 'inherit'),
    ...Object.entries(inherit.rename ?? {}).flatMap(([from, to]) => {
      const path = ['inherit', 'rename', from];
      if (fields.some((field) => keys.whyUnread(keyIn(field, from)) !== 'not-named')) return refuse(to, ...path);
      return [{ path: [...at, ...path], message: `${from} is not handed down: add it to labels or annotations` }];
    }),
  ];
}
