// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.alterTable('sessions', table => {
    table.text('run_as').comment('The term, as uid:gid');
    table.text('found_user').comment('What a probe found, as uid:gid');
    table.text('app_stopped').comment("Why a copy's app is not running");
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  // Knex would rebuild a table on SQLite, and lose its partial indexes.
  for (const column of ['run_as', 'found_user', 'app_stopped'])
    await knex.raw('alter table sessions drop column ??', [column]);
};
