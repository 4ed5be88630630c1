import type { AddCommand } from '../context.ts';

const environment = `
Environment:
  HEIRLOOM_KUBERNETES_VERSION  the version to run, from 1.30 on (default: 1.34)
  HEIRLOOM_TOOLS               a folder with etcd, kube-apiserver, kube-controller-manager and kubectl
  HEIRLOOM_CACHE               where fetched programs are kept (default: ~/.cache/heirloom)`;

export const addSandbox: AddCommand = (program, context) => {
  program
    .command('sandbox')
    .description('Try Heirloom on a real, disposable control plane')
    .option('--messy', 'start with a company that has no policy, and spells its labels in many ways')
    .addHelpText('after', environment)
    .action(async ({ messy }: { messy?: boolean }) => {
      const signal = context.stopSignal();
      const { runSandbox } = await import('../../sandbox/sandbox.ts');
      const { env, self, packageRoot } = context;
      const print = (text: string) => context.stdout.write(text);
      const progress = (line: string) => context.stderr.write(`${line}\n`);
      await runSandbox({ env, self, packageRoot, example: messy ? 'messy' : 'company', print, progress, signal });
    });
};
