/** The name of the service account, the Deployment, the ClusterRole and most else that is installed. */
export const installName = 'heirloom';
export const leaseName = 'heirloom';

/** The field manager of `install`. If it were `heirloom`, the installed objects' labels would look handed down. */
export const installManager = 'heirloom-install';

export const rbacGroup = 'rbac.authorization.k8s.io';

/** All that is installed has this label with the value `heirloom`, and so have the main Deployment's pods. */
export const nameLabel = 'app.kubernetes.io/name';
/** The name label of the shards' pods. */
export const shardName = 'heirloom-shard';
/** The name, and the name label, of the Job that Helm runs before it uninstalls. */
export const hookName = 'heirloom-uninstall';
