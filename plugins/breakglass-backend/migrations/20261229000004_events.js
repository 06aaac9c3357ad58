// @ts-check

const destination = 'events service';

/**
 * Subscribers hear of what happens from now on. They would take an old alarm for a new one.
 * @param {import('knex').Knex} knex
 */
exports.up = async function up(knex) {
  const newest = await knex('audit_events').max({ seq: 'seq' }).first();
  await knex('shipments').insert({ destination, seq: newest?.seq ?? 0 });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex('shipments').where({ destination }).delete();
};
