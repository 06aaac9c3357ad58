// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.alterTable('sessions', table => {
    table.boolean('process_control').notNullable().defaultTo(false);
    table.text('destinations').notNullable().defaultTo('[]').comment('JSON');
    table.text('why_no_activity').comment('Null where activity is recorded');
  });
  // Process access used to let a shell act as the app, and was approved as that.
  await knex('sessions')
    .where({ process_access: true })
    .update({ process_control: true });
  await knex('sessions').whereNotNull('active_at').update({
    why_no_activity: 'The session ran on a release that did not record it.',
  });

  await knex.schema.alterTable('journal', table => {
    table
      .integer('activity_end')
      .comment('The activity events so far. Null in a batch that 0.1.0 wrote');
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  // Knex would rebuild a table on SQLite, and lose its partial indexes.
  await knex.raw('alter table journal drop column activity_end');
  for (const column of ['process_control', 'destinations', 'why_no_activity'])
    await knex.raw('alter table sessions drop column ??', [column]);
};
