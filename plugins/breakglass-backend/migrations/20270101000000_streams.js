// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.alterTable('sessions', table => {
    table.boolean('downloads').notNullable().defaultTo(false);
    table.boolean('forwarding').notNullable().defaultTo(false);
    table.text('via').comment('How it was asked for. Null if 0.1.0 took it');
    table.integer('stream_port').comment("The supervisor's, in the pod");
  });
  await knex.schema.alterTable('journal', table => {
    table
      .integer('records_end')
      .comment("The streams' records so far. Null in a batch that 0.1.0 wrote");
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  // Knex would rebuild a table on SQLite, and lose its partial indexes.
  await knex.raw('alter table journal drop column records_end');
  for (const column of ['downloads', 'forwarding', 'via', 'stream_port'])
    await knex.raw('alter table sessions drop column ??', [column]);
};
