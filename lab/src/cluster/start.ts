import { apiServerUrl } from '../addresses.ts';
import { control } from '../sandbox/control.ts';
import { adminKubeconfig } from '../sandbox/inside.ts';
import { type Image, importImage } from './images.ts';
import { writeAdminKubeconfig } from './pki.ts';
import { waitForNode } from './provision.ts';

/** The API server reads the authentication config that is rendered with the manifests. */
export async function startLabControlPlane(
  rendering: Promise<unknown>,
): Promise<void> {
  writeAdminKubeconfig(adminKubeconfig, apiServerUrl);
  await Promise.all([control('etcd', 'start'), rendering]);
  for (const service of ['apiserver', 'controller-manager', 'scheduler'])
    await control(service, 'start');
}

export async function loadImages(images: Image[]): Promise<void> {
  await control('containerd', 'start');
  for (const image of images) await importImage(image);
}

export async function startNode(): Promise<void> {
  await Promise.all([control('coredns', 'start'), control('kubelet', 'start')]);
  await waitForNode();
}
