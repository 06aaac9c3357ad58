import { headerFile, keyFile } from '@tower/plugin-breakglass-common/internal';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf, Inventory, quoted } from './Inventory';

/** An unpacked archive, or a copy of the bucket, of a session's folder in it, or of its `audit/`. */
export async function readDirectory(root: string): Promise<Inventory> {
  const inventory = new Inventory();

  async function visit(directory: string, prefix: string): Promise<void> {
    for (const entry of readdirSync(directory, { withFileTypes: true })) {
      const path = join(directory, entry.name);
      const name = (prefix + entry.name).replace(
        /^(events|heads)$/,
        'audit/$&',
      );
      if (entry.isDirectory()) {
        inventory.admitFolder(name);
        await visit(path, `${name}/`);
      } else if (!entry.isFile()) {
        throw new Error(`${quoted(name)} is a link or a special file.`);
      } else if ([headerFile, keyFile].includes(entry.name)) {
        inventory.unsigned.push(name);
      } else {
        inventory.admitFile(name, statSync(path).size);
        const digest = await digestOf(path);
        inventory.members.set(name, { ...digest, path });
      }
    }
  }
  await visit(root, '');
  return inventory;
}
