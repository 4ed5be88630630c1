import * as z from 'zod';
import { deriveSchema, tablesSchema, tagsSchema } from './computed.ts';
import {
  type Constraint,
  constrained,
  glob,
  key,
  keyed,
  keyGlob,
  labelValue,
  list,
  namesKeys,
  path,
  subdomain,
} from './fields.ts';
import { maxAnnotationBytes } from './keys.ts';
import { matcherSchema } from './matcher.ts';
import { requireSchema } from './requirement.ts';

const inherit = constrained(
  z.strictObject({
    labels: list(keyGlob, 64).optional().describe('Globs for the label keys to hand down.'),
    annotations: list(keyGlob, 64).optional().describe('Globs for the annotation keys to hand down.'),
    exceptKeys: list(keyGlob, 64).optional().describe('Globs for source keys to leave out.'),
    at: path.optional().describe('The path on the source that holds labels and annotations. Default: metadata.'),
    rename: keyed(key).optional().describe('A map from source key to written key.'),
    into: z.enum(['Labels', 'Annotations']).optional().describe('Where the values are written. Default: as read.'),
  }),
  namesKeys,
);

const set = constrained(
  z.strictObject({
    labels: keyed(labelValue).optional().describe('Labels to set.'),
    annotations: keyed(z.string().max(maxAnnotationBytes)).optional().describe('Annotations to set.'),
  }),
  namesKeys,
);

const remove = constrained(
  z.strictObject({
    labels: list(keyGlob, 64).optional().describe('Globs for the label keys to remove.'),
    annotations: list(keyGlob, 64).optional().describe('Globs for the annotation keys to remove.'),
    exceptKeys: list(keyGlob, 64).optional().describe('Globs for keys that stay.'),
  }),
  namesKeys,
);

const identify = z.strictObject({
  prefix: subdomain.describe('The prefix of the ID label and of the name, namespace and kind annotations.'),
  label: key.optional().describe('The ID label. Default: <prefix>/id.'),
});

const ruleKinds = ['inherit', 'set', 'derive', 'tags', 'identify', 'remove', 'require'] as const;

const matchers = list(matcherSchema, 32);

const rule = constrained(
  z.strictObject({
    inherit: inherit.optional().describe("Hand down the sources' values."),
    set: set.optional().describe('Give literal values to every object reached, sources included.'),
    derive: deriveSchema.optional().describe('Like set, but each value is computed by an expression.'),
    tags: tagsSchema.optional().describe('Keep computed entries inside one annotation, beside those that it has.'),
    identify: identify.optional().describe('Give each source a permanent ID, and hand it down with its name.'),
    remove: remove.optional().describe('Remove keys from every object reached. They come back when the rule goes.'),
    require: requireSchema.optional().describe('Report, warn of or refuse the objects reached that lack a key.'),
    to: matchers
      .optional()
      .describe('The reached objects that are written. Default: all. Values pass through the rest.'),
    exclude: matchers.optional().describe('Reached objects that are not written.'),
    onConflict: z
      .enum(['Keep', 'KeepSources', 'Overwrite', 'Exclusive'])
      .default('Keep')
      .describe(
        "What becomes of an object's own value. Keep: it stays. KeepSources: it stays on sources only. " +
          'Overwrite: an offer displaces it. Exclusive: only topmost sources may have one.',
      ),
    fallback: z.boolean().default(false).describe('Rank below every other offer and the own value; never handed on.'),
    podTemplates: z.boolean().default(false).describe("Also write workloads' pod templates, which starts a rollout."),
    allowDisruption: z
      .boolean()
      .optional()
      .describe(
        'Also write sensitive objects, whose controllers may then restart pods or replace a secret. Default: false.',
      ),
    locked: z
      .boolean()
      .default(false)
      .describe('Refuse changes to these keys from those who may not update the policy.'),
  }),
  {
    message: `a rule has exactly one of ${ruleKinds.join(', ')}`,
    cel: `${ruleKinds.map((kind) => `(has(self.${kind}) ? 1 : 0)`).join(' + ')} == 1`,
    holds: (value) => ruleKinds.filter((kind) => value[kind]).length === 1,
  },
  {
    message: 'derive and tags cannot be locked',
    cel: '!(has(self.derive) || has(self.tags)) || !self.locked',
    holds: (value) => !(value.derive || value.tags) || !value.locked,
  },
  {
    message: 'remove and require cannot be locked or a fallback',
    cel: '!(has(self.remove) || has(self.require)) || !(self.locked || self.fallback)',
    holds: (value) => !(value.remove || value.require) || !(value.locked || value.fallback),
  },
  {
    message: 'require judges pod templates by itself: leave podTemplates out, and name Pod in "to"',
    cel: '!has(self.require) || !self.podTemplates',
    holds: (value) => !value.require || !value.podTemplates,
  },
  {
    message: 'locked needs onConflict Overwrite or Exclusive, or fallback',
    cel: "!self.locked || self.fallback || self.onConflict in ['Overwrite', 'Exclusive']",
    holds: (value) => !value.locked || value.fallback || ['Overwrite', 'Exclusive'].includes(value.onConflict),
  },
);

const templatePathSchema = z.strictObject({
  group: z.string().max(253).optional().describe('API group glob; omitted matches any.'),
  kind: glob.describe('Kind glob.'),
  path: path.describe("The map that holds the pods' labels and annotations, such as spec.template.metadata."),
});

const safety = z.strictObject({
  maxChanges: z
    .int32()
    .min(0, 'must be 0 or more')
    .describe('The most objects on which values are changed or removed in a minute without approval.'),
});

const spec = z.strictObject({
  from: matchers.describe('Matchers for the sources. {kind: "*"} is everything.'),
  through: list(subdomain, 16).optional().describe('The links to follow from the sources, best first.'),
  priority: z.int32().default(0).describe('Of two policies that offer one key, the higher wins.'),
  mode: z
    .enum(['Enforce', 'DryRun'])
    .default('Enforce')
    .describe('DryRun reports in status what would change, and holds what was written before.'),
  onDelete: z
    .enum(['Withdraw', 'Retain'])
    .default('Withdraw')
    .describe("Whether deleting the policy takes its values back, or leaves them as the objects' own."),
  admission: z.boolean().default(true).describe('Also apply the policy at admission, if the webhook is on.'),
  safety: safety.optional().describe('Makes a mass change wait for approval.'),
  tables: tablesSchema.optional().describe('Look-up tables, for expressions and requirements.'),
  templatePaths: list(templatePathSchema, 32).optional().describe('Where more kinds keep pod metadata.'),
  rules: list(rule, 64).describe('What to hand down. Of two rules that offer one key, the later wins.'),
});

export type PolicySpec = z.output<typeof spec> & { serviceAccountName?: string };
export type RuleSpec = z.output<typeof rule>;
export type TemplatePathSpec = z.output<typeof templatePathSchema>;

/** The links by which an object cannot change its parent without the `attach` permission or an admin's consent. */
export const lockableLinks = ['namespace', 'namespace-tree', 'hnc', 'accurate'];

const inheritNeedsLinks: Constraint<PolicySpec> = {
  message: 'inherit needs through: name the links to follow, such as [namespace-tree, namespace, owner]',
  cel: 'has(self.through) || !self.rules.exists(r, has(r.inherit))',
  holds: ({ through, rules }) => Boolean(through) || !rules.some((each) => each.inherit),
};

export const clusterPolicySpecSchema = constrained(spec, inheritNeedsLinks, {
  message: `locked allows only the links ${lockableLinks.join(', ')}: by any other an object can choose its parent`,
  cel: `!self.rules.exists(r, r.locked) || !has(self.through) || self.through.all(l, l in ${JSON.stringify(lockableLinks)})`,
  holds: ({ through = [], rules }) =>
    !rules.some((each) => each.locked) || through.every((link) => lockableLinks.includes(link)),
});

export const namespacedPolicySpecSchema = constrained(
  spec.extend({
    serviceAccountName: subdomain.default('default').describe('The account in this namespace that reads and writes.'),
  }),
  inheritNeedsLinks,
  {
    message: 'locked needs a ClusterMetadataPolicy',
    cel: '!self.rules.exists(r, r.locked)',
    holds: ({ rules }) => !rules.some((each) => each.locked),
  },
  {
    message: 'the actions Warn and Deny need a ClusterMetadataPolicy',
    cel: "self.rules.all(r, !has(r.require) || r.require.action == 'Report')",
    holds: ({ rules }) => rules.every((each) => !each.require || each.require.action === 'Report'),
  },
);
