export const apiGroup = 'heirloom.dev';
export const apiVersionName = 'v1alpha1';
export const apiVersion = `${apiGroup}/${apiVersionName}`;

export const parentLabel = 'heirloom.dev/parent';
export const memberLabel = 'heirloom.dev/member';
export const skipAnnotation = 'heirloom.dev/skip';
/** On a policy: the id of the pending changes that may be written. */
export const approveAnnotation = 'heirloom.dev/approve';
/** The API server keeps this on every Namespace. */
export const namespaceNameLabel = 'kubernetes.io/metadata.name';
export const finalizer = 'heirloom.dev/withdraw';

/** Owns the keys that Heirloom hands down. A key that it alone owns is Heirloom's, even with no ledger. */
export const fieldManager = 'heirloom';
/** Owns the values that Heirloom gives back, so that they are not mistaken for its own. */
export const restoreManager = 'heirloom-restore';
/** Owns what `migrate` writes, which is the user's and must not be taken back. */
export const migrateManager = 'heirloom-migrate';

export const defaultNamespace = 'heirloom-system';
/** The hub's name in matchers. */
export const localCluster = 'local';
/** The hub's name in members' ledgers. */
export const defaultHubName = 'hub';

/** The ClusterRole that lets a tenant read cluster policies and links, as `explain` must. */
export const readerRole = 'heirloom-policy-reader';
