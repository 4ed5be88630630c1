/** The name of the service account, the Deployment, the ClusterRole and most else that is installed. */
export const installName = 'heirloom';
export const leaseName = 'heirloom';

/** The field manager of `install`. If it were `heirloom`, the installed objects' labels would look handed down. */
export const installManager = 'heirloom-install';
