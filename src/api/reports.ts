/** The API of OpenReports, in which failed requirements are published. */
export const reportApi = { group: 'openreports.io', version: 'v1alpha1' } as const;

/** Marks Heirloom's reports. In a member its value is the hub's name, and in the hub itself it is empty. */
export const reportLabel = 'heirloom.dev/reported-by';
