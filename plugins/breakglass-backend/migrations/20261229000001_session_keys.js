// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.alterTable('sessions', table => {
    table.text('key_object').comment("Where the bucket has the session's key");
    table.text('bucket_lock').comment('What the bucket says of its lock');
  });
  // A column of its own, so that a 0.1.0 backend in a rolling upgrade fails on such a row and seals no ciphertext.
  await knex.schema.alterTable('journal', table => {
    table.binary('encrypted_entries');
    table.setNullable('entries');
  });
  await knex.schema.createTable('namespace_guards', table => {
    table.text('cluster').primary();
    table.text('seen').notNullable();
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex.schema.dropTable('namespace_guards');
  await knex.schema.alterTable('journal', table => {
    table.dropColumn('encrypted_entries');
    table.dropNullable('entries');
  });
  await knex.schema.alterTable('sessions', table => {
    table.dropColumns('key_object', 'bucket_lock');
  });
};
