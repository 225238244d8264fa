import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('save-sae')
    .description("write a notebook's sparse autoencoder as a folder that SAELens loads")
    .argument('<notebook>', 'a notebook file or a link that was run on this machine')
    .argument('<folder>', 'where to write sae_weights.safetensors and cfg.json')
    .option('--cell <id>', 'the cell, if the notebook has several autoencoders')
    .action(async (name: string, folder: string, { cell }: { cell?: string }) => {
      const { saveSaeFolder } = await import('../save-sae.ts');
      await saveSaeFolder(name, folder, cell);
    });
}
