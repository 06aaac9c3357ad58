// @ts-check

const columns = {
  lineage:
    'JSON: by what to know a replacement of the pod. Null if 0.1.0 took it',
  asked_pod: 'Set once a replacement has taken its place',
  asked_pod_uid: '',
  replaces: "A session's id",
  added: 'JSON: what it asks for beyond that session',
  replaced_by: "A session's id",
  verdicts: 'JSON: what the request hooks said',
};

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.alterTable('sessions', table => {
    for (const [name, comment] of Object.entries(columns))
      table.text(name).comment(comment);
    table.index('pod_uid');
  });
  // The limits are now counted under a lock, since they depend on the settings and on what a session replaces.
  await knex.raw('drop index one_per_person');
  await knex.raw('drop index one_live_per_pod');
};

exports.down = async function down() {
  throw new Error('A person may by now have more than one open session.');
};
