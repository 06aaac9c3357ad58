import { openDatabase } from './connection';

it.each(['sqlite3', 'mysql2'])(
  'the client %s is refused by name',
  async driverName => {
    await expect(
      openDatabase({ getClient: async () => ({ client: { driverName } }) }),
    ).rejects.toThrow(`cannot use the database client ${driverName}`);
  },
);
