// Writes the Helm chart from the manifests that `install` applies, by building them with markers in place of values.

import { stringify } from 'yaml';
import { apiGroup } from '../api/names.ts';
import { mainShard, shardNamePattern } from '../api/shards.ts';
import type { KubeObject } from '../kube/objects.ts';
import { version } from '../version.ts';
import { admissionLeavings } from './admission.ts';
import { crdManifests, defaultSettings, type InstallSettings, labelled, manifestGroups } from './manifests.ts';
import { installName } from './names.ts';
import { grant, kindAdvice, kindPattern, rbacGroup, rule } from './rbac.ts';
import { podDefaults, podSpec, shardManifests } from './workload.ts';

/** Markers for a template expression: inside a string, as a whole value, or as each item of a list. */
const text = (expression: string): string => `«text ${expression}»`;
const json = (expression: string): string => `«json ${expression}»`;
const each = (list: string, expression: string): string => `«each ${list}»${text(expression)}`;

const marked: InstallSettings = {
  namespace: text('$.Release.Namespace'),
  image: json('.Values.image'),
  replicas: json('.Values.replicas'),
  args: [`«each .Values.args»${json('.')}`],
  resources: json('.Values.resources'),
  imagePullSecrets: json('.Values.imagePullSecrets'),
  nodeSelector: json('.Values.nodeSelector'),
  tolerations: json('.Values.tolerations'),
  kinds: [],
};
const eachKind = {
  plural: each('$kinds', 'splitList `.` . | first'),
  group: text('splitList `.` . | rest | join `.`'),
};

function fill(yaml: string): string {
  return yaml.replace(/"?«json (.*?)»"?/g, '{{ toJson $1 }}').replace(/«text (.*?)»/g, '{{ $1 }}');
}

function template(objects: readonly KubeObject[]): string {
  // Each string with a marker is quoted, since a namespace may be called "123". A repeated item goes on one line.
  const quoted: string[] = [];
  const hold = (value: unknown): string => `HELD${quoted.push(JSON.stringify(value)) - 1}`;
  const mark = (key: string, value: unknown): unknown => {
    const repeats = ['args', 'rules'].includes(key) && Array.isArray(value);
    if (repeats) return value.map((item) => (JSON.stringify(item).includes('«each') ? hold(item) : item));
    return typeof value === 'string' && value.includes('«') ? hold(value) : value;
  };
  const yaml = objects
    .map((object) => `---\n${stringify(object, mark, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 })}`)
    .join('')
    .replaceAll('{{', '{{ "{{" }}')
    .replace(/HELD(\d+)/g, (_, index) => quoted[Number(index)] ?? '')
    .replace(/^( *)(- .*)«each (.*?)»(.*)$/gm, '$1{{- range $3 }}\n$1$2$4\n$1{{- end }}');
  return fill(yaml);
}

function annotated(object: KubeObject, annotations: Record<string, string>): KubeObject {
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/** Runs `heirloom uninstall` before Helm removes anything. The rights to delete exist only while it runs. */
function uninstallHook(): KubeObject[] {
  const { namespace } = marked;
  const name = `${installName}-uninstall`;
  const remove = ['get', 'delete'];
  const webhooks = admissionLeavings(namespace).filter((leaving) => !leaving.namespace);
  const crds = crdManifests().map(({ metadata }) => metadata.name);
  const rights = grant('ClusterRole', name, namespace, [
    ...webhooks.map(({ resource, name }) => rule(resource.group, [resource.plural], remove, [name])),
    rule(apiGroup, ['clustermetadatapolicies', 'metadatapolicies'], remove),
    rule('apiextensions.k8s.io', ['customresourcedefinitions'], remove, crds),
    rule(rbacGroup, ['clusterrolebindings'], ['get'], [installName]),
  ]);
  const args = ['uninstall', `«each $flags»${json('.')}`];
  const job = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, namespace },
    spec: { backoffLimit: 2, template: { spec: { ...podSpec(marked, { args }), restartPolicy: 'Never' } } },
  };
  return [...rights, job].map((object, index) =>
    annotated(labelled(object), {
      'helm.sh/hook': 'pre-delete',
      'helm.sh/hook-weight': String(index),
      'helm.sh/hook-delete-policy': 'before-hook-creation,hook-succeeded',
    }),
  );
}

const generated = 'Written by "npm run chart" from src/install. Edit that, not this.';

const values = `# ${generated} docs/install.md describes each value.

# No image is published: build one from the Dockerfile, push it, and name it here.
image: ${defaultSettings.image}
# The only kinds that Heirloom may write, as in [namespaces, deployments.apps]. Empty for all.
kinds: []
# What "helm uninstall" does with the values handed down: Withdraw, Retain, or Leave them and the policies as they are.
onUninstall: Withdraw
# A further Deployment for each name, which serves the members whose Secret has that heirloom.dev/shard label.
shards: []
# More flags for "heirloom run".
${stringify(podDefaults)}`;

const schema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    image: { type: 'string', minLength: 1 },
    kinds: { type: 'array', items: { type: 'string', pattern: kindPattern.source, description: kindAdvice } },
    onUninstall: { enum: ['Withdraw', 'Retain', 'Leave'] },
    shards: {
      type: 'array',
      uniqueItems: true,
      items: { type: 'string', pattern: shardNamePattern.source, not: { const: mainShard } },
    },
    args: { type: 'array', items: { type: 'string' } },
    replicas: { type: 'integer', minimum: 0 },
    resources: { type: 'object' },
    imagePullSecrets: { type: 'array' },
    nodeSelector: { type: 'object' },
    tolerations: { type: 'array' },
    // For use as a subchart.
    global: { type: 'object' },
    enabled: { type: 'boolean' },
  },
};

/** The hook needs a node. Without one its pod could never run, and `helm uninstall` would wait for it in vain. */
const hasHook = 'and (ne .Values.onUninstall "Leave") (lookup "v1" "Node" "" "").items';

const notes = `Heirloom is installed in {{ .Release.Namespace }}. "kubectl get heirloom -A" lists its policies.
{{- if eq .Values.image "${defaultSettings.image}" }}

The image {{ .Values.image }} is not published: build and push one, and set "image".
{{- end }}
{{- if not (${hasHook}) }}

"helm uninstall" will leave the CRDs, the policies with their finalizers, and the values handed down.
"heirloom uninstall" removes those, before or after it.
{{- end }}
`;

/** The chart's files, by path. */
export function chartFiles(): Map<string, string> {
  const { rbac, admission, controller } = manifestGroups(marked);
  const narrowed = manifestGroups({ ...marked, kinds: [eachKind] }).rbac;
  const isClusterRole = ({ kind, metadata }: KubeObject): boolean =>
    kind === 'ClusterRole' && metadata.name === installName;
  const file = (...parts: string[]): string => [`{{- /* ${generated} */}}\n`, ...parts].join('');
  const description = 'Hands labels and annotations down, keeps them in step, and takes back exactly what it gave';
  const chart = { apiVersion: 'v2', name: installName, description, version, appVersion: version };
  // The CRDs are templates, so that Helm upgrades them. They are kept, because deleting them would delete the
  // policies before their values were taken back.
  const crds = crdManifests().map((crd) => annotated(crd, { 'helm.sh/resource-policy': 'keep' }));

  return new Map([
    ['Chart.yaml', `# ${generated}\n${stringify({ ...chart, kubeVersion: '>=1.30.0-0' })}`],
    ['values.yaml', values],
    ['values.schema.json', `${JSON.stringify(schema, null, 2)}\n`],
    ['templates/NOTES.txt', notes],
    ['templates/crds.yaml', file(template(crds))],
    [
      'templates/rbac.yaml',
      file(
        '{{- $kinds := .Values.kinds }}\n',
        '{{- if has "deployments.apps" $kinds }}{{ $kinds = append $kinds "replicasets.apps" }}{{ end }}\n',
        '{{- if $kinds }}{{ $kinds = uniq $kinds }}\n',
        template(narrowed.filter(isClusterRole)),
        '{{- else }}\n',
        template(rbac.filter(isClusterRole)),
        '{{- end }}\n',
        template(rbac.filter((object) => !isClusterRole(object))),
      ),
    ],
    ['templates/admission.yaml', file(template(admission))],
    ['templates/controller.yaml', file(template(controller))],
    [
      'templates/shards.yaml',
      file(
        '{{- range $shard := .Values.shards }}{{ with $ }}\n',
        template(shardManifests(marked, text('$shard')).map(labelled)),
        '{{- end }}{{ end }}\n',
      ),
    ],
    [
      'templates/uninstall-hook.yaml',
      file(
        `{{- if ${hasHook} }}\n`,
        '{{- $flags := ternary (list "--retain") (list) (eq .Values.onUninstall "Retain") }}\n',
        template(uninstallHook()),
        '{{- end }}\n',
      ),
    ],
  ]);
}
