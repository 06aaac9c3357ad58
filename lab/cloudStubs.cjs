// Stands in for the cloud clients that Backstage imports, and that neither Jest nor the lab's portal calls.

/** The imports that this module replaces, as a regular expression. */
exports.stubbedPackages =
  '^(@azure/|@google-cloud/|@keyv/(memcache|redis|valkey))';

// Backstage's URL reader makes one of these as it starts.
exports.DefaultAzureCredential = class {};
