// Stands in for the cloud clients that neither Jest nor the lab's portal calls.
// Backstage's URL reader makes one of these as it starts.
exports.DefaultAzureCredential = class {};
