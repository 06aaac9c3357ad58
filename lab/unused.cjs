// Stands in for the libraries that jest.config.cjs names. Backstage's URL reader makes one of these as it starts.
exports.DefaultAzureCredential = class {};
