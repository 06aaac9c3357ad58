// A Backstage backend with the gateway plugin alone. Its arguments are its port, and the address of the backend behind it.
import { createBackend } from '@backstage/backend-defaults';
import { WinstonLogger } from '@backstage/backend-defaults/rootLogger';
import {
  coreServices,
  createServiceFactory,
} from '@backstage/backend-plugin-api';
import { ConfigReader } from '@backstage/config';
import gateway from '@backstage/plugin-gateway-backend';
import { localUrl } from '../addresses.ts';

const [port, behind] = process.argv.slice(2);
const config = new ConfigReader({
  backend: {
    baseUrl: localUrl(Number(port)),
    listen: { host: '127.0.0.1', port: Number(port) },
  },
  discovery: {
    endpoints: [{ target: `${behind}/api/{{pluginId}}`, plugins: ['*'] }],
  },
});

const backend = createBackend();
backend.add(
  createServiceFactory({
    service: coreServices.rootConfig,
    deps: {},
    factory: () => config,
  }),
);
// The usual one would first compile every package's configuration schema.
backend.add(
  createServiceFactory({
    service: coreServices.rootLogger,
    deps: {},
    factory: () => WinstonLogger.create({}),
  }),
);
backend.add(gateway.default);
await backend.start();
