import { apiGroup, readerRole } from '../api/names.ts';
import { rbacGroup } from './names.ts';
import { clusterRole, read, rule } from './rbac.ts';

const into = (role: string): object => ({ [`${rbacGroup}/aggregate-to-${role}`]: 'true' });
const write = ['create', 'update', 'patch', 'delete', 'deletecollection'];

/** Roles for tenants. Kubernetes aggregates the first three into its own admin, edit and view. */
export const tenantRoles = [
  clusterRole('heirloom-attach', [rule('', ['namespaces'], ['attach'])], into('admin')),
  clusterRole('heirloom-edit', [rule(apiGroup, ['metadatapolicies'], [...read, ...write])], into('edit')),
  clusterRole('heirloom-view', [rule(apiGroup, ['metadatapolicies'], read)], into('view')),
  // This one needs a ClusterRoleBinding, so it leaves out MetadataPolicies, or it would show every other tenant's.
  clusterRole(readerRole, [rule(apiGroup, ['clustermetadatapolicies', 'metadatalinks'], read)]),
];
