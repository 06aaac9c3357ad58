// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.alterTable('journal', table => {
    table
      .integer('last_input_ms')
      .comment(
        'The last key or keep-alive so far. Null in a batch that 0.1.0 wrote',
      );
    table
      .text('resizes')
      .comment('JSON: the offset and size of each. Null when it holds none');
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex.schema.alterTable('journal', table => {
    table.dropColumns('last_input_ms', 'resizes');
  });
};
