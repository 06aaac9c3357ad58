// @ts-check

/** @type {Record<string, string>} */
const kindOfChannel = {
  notifications: 'send notifications',
  webhook: 'call the webhook',
};

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.createTable('jobs', table => {
    table.increments('serial');
    table.text('kind').notNullable();
    table.text('key').notNullable();
    table.text('payload').comment('JSON');
    table.text('claim').comment('Of the attempt that is under way');
    table.integer('failures').notNullable();
    table.bigInteger('queued_at').notNullable();
    table.bigInteger('due_at').notNullable();
    table.unique(['kind', 'key']);
    table.index(['kind', 'due_at']);
  });

  const chores = await knex('chores')
    .leftJoin('sessions', 'sessions.id', 'chores.subject')
    .select('kind', 'subject', 'failures', 'due_at', 'ended_at');
  const letters = await knex('outbox').orderBy('serial');
  await knex.batchInsert(
    'jobs',
    [
      ...chores.map(chore => ({
        kind: chore.kind,
        key: chore.subject,
        payload: null,
        failures: chore.failures,
        queued_at: chore.ended_at ?? chore.due_at,
        due_at: chore.due_at,
      })),
      ...letters.map(letter => {
        const event = JSON.parse(letter.event);
        return {
          kind: kindOfChannel[letter.channel],
          key: event.type === 'alarm' ? letter.session_id : letter.id,
          payload: JSON.stringify({
            id: letter.id,
            at: Number(letter.at),
            event,
          }),
          failures: letter.attempts,
          queued_at: letter.at,
          due_at: letter.due_at,
        };
      }),
    ],
    100,
  );
  await knex.schema.dropTable('chores');
  await knex.schema.dropTable('outbox');
};

exports.down = async function down() {
  throw new Error('The job queue cannot be split up again.');
};
