// The files that `npm run chart` writes: the Helm chart, and its alerts as a plain rule file.
import { stringify } from 'yaml';
import * as z from 'zod';
import { version } from '../version.ts';
import { alertGroups } from './alerts.ts';
import { dashboardFile, dashboardJson } from './dashboard.ts';
import { helmLines, helmTemplate } from './helm.ts';
import { kindsHelper } from './kinds.ts';
import { crdManifests, description } from './manifests.ts';
import { objectLabels } from './metadata.ts';
import { installName, rbacGroup } from './names.ts';
import { uninstallHook } from './uninstall-hook.ts';
import { defaultValues, value, valuesSchema } from './values.ts';
import { warnings, widening } from './warnings.ts';

export const chartFolder = 'charts/heirloom';

const generated = 'Written by "npm run chart" from src/install. Edit that, not this.';

function valuesFile(): string {
  const entries = Object.entries(defaultValues).map(([name, fallback]) => {
    const comment = valuesSchema.shape[name as keyof typeof defaultValues].unwrap().description;
    return `${comment ? `\n# ${comment}\n` : ''}${stringify({ [name]: fallback })}`;
  });
  return `# ${generated} docs/reference/installation.md describes each value.\n${entries.join('')}`;
}

/** The hook needs a node. Without one its pod could never run, and `helm uninstall` would wait for it in vain. */
const hasHook = `and (ne ${value('onUninstall').helm} "Leave") (lookup "v1" "Node" "" "").items`;

const notes = `Heirloom is installed in {{ .Release.Namespace }}. "kubectl get heirloom -A" lists its policies.
{{- if eq ${value('image').helm} "${defaultValues.image}" }}

The image ${defaultValues.image} is not published: build and push one, and set "image".
{{- end }}
{{- if not (${hasHook}) }}

"helm uninstall" will leave the CRDs, the policies with their finalizers, and the values handed down.
"heirloom uninstall" removes those, before or after it.
{{- end }}
${helmLines('WARNING: ', warnings)}
{{- $rules := (lookup "${rbacGroup}/v1" "ClusterRole" "" "${installName}").rules }}
{{- if and $rules (not .Values.kinds) (not (has "*" (first $rules).apiGroups)) }}
WARNING: ${widening}
{{- end }}
`;

function chartFiles(): [string, string][] {
  const template = (content: string): string => `{{- /* ${generated} */}}\n${content}`;
  const about = 'Hands labels and annotations down, keeps them in step, and takes back exactly what it gave';
  const chart = { apiVersion: 'v2', name: installName, description: about, version, appVersion: version };
  // The CRDs are templates, so that Helm upgrades them. They are kept, because deleting them would delete the
  // policies before their values were taken back.
  const annotations = { 'helm.sh/resource-policy': 'keep' };
  const crds = crdManifests().map((crd) => ({
    ...crd,
    metadata: { ...crd.metadata, labels: objectLabels(), annotations },
  }));
  return [
    ['Chart.yaml', `# ${generated}\n${stringify({ ...chart, kubeVersion: '>=1.30.0-0' })}`],
    ['values.yaml', valuesFile()],
    ['values.schema.json', `${JSON.stringify(z.toJSONSchema(valuesSchema, { target: 'draft-7' }), null, 2)}\n`],
    [dashboardFile, dashboardJson],
    ['templates/NOTES.txt', notes],
    ['templates/_kinds.tpl', template(kindsHelper)],
    ...Object.entries({ crds, ...description }).map(([name, part]): [string, string] => [
      `templates/${name}.yaml`,
      template(helmTemplate(part)),
    ]),
    ['templates/uninstall-hook.yaml', template(`{{- if ${hasHook} }}\n${helmTemplate(uninstallHook)}{{- end }}\n`)],
  ];
}

/** By their paths in the repository. */
export function generatedFiles(): Map<string, string> {
  return new Map([
    ...chartFiles().map(([path, text]): [string, string] => [`${chartFolder}/${path}`, text]),
    ['examples/alerts.yaml', `# ${generated}\n${stringify({ groups: alertGroups }, { lineWidth: 120 })}`],
  ]);
}
