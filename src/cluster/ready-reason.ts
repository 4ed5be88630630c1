/** Why a policy or link is Ready, or is not. */
export interface ReadyReason {
  readonly reason:
    | 'Applied'
    | 'Applying'
    | 'AwaitingApproval'
    | 'DryRun'
    | 'ImpersonationRefused'
    | 'InvalidLink'
    | 'InvalidPolicy'
    | 'KindNotInstalled'
    | 'NeedsWebhook'
    | 'ServiceAccountMissing'
    | 'ServiceAccountPowerless'
    | 'SourceNotFound'
    | 'TableUnreadable'
    | 'Valid'
    | 'WebhookNotRegistered'
    | 'WebhookUnreachable'
    | 'Withdrawing';
  readonly message: string;
}
