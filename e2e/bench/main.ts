// What `lab/bench` runs inside the lab.
import { cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { Bench, type Database } from './Bench.ts';
import { broker } from './broker.ts';
import { crowd, crowdSize } from './crowd.ts';
import { distance } from './distance.ts';
import { download } from './download.ts';
import { type Figure, tableHead, tableRow } from './figures.ts';
import { history } from './history.ts';
import { memory } from './memory.ts';
import { player } from './player.ts';
import { seal } from './seal.ts';
import { survey } from './survey.ts';
import { takeover } from './takeover.ts';
import { targets } from './targets.ts';
import { relay, starts } from './terminal.ts';
import { thousand } from './thousand.ts';

const onBench =
  (run: (bench: Bench) => Promise<Figure[]>, people = 0) =>
  async (database: Database) => {
    const bench = await Bench.open(database, { crowd: people });
    return run(bench).finally(() => bench.close());
  };

const groups: Record<string, (database: Database) => Promise<Figure[]>> = {
  start: onBench(starts),
  relay: onBench(relay),
  broker: onBench(broker),
  download: onBench(download),
  crowd: onBench(crowd, crowdSize),
  seal: onBench(seal),
  thousand: async database => (database === 'postgres' ? thousand() : []),
  distance: async database => (database === 'postgres' ? distance() : []),
  history: onBench(history),
  player: onBench(player),
  memory: onBench(memory),
  survey: async database => (database === 'sqlite' ? survey() : []),
  targets,
  takeover: async database => (database === 'postgres' ? takeover() : []),
};

const { values, positionals } = parseArgs({
  options: {
    json: { type: 'boolean' },
    database: { type: 'string', multiple: true },
  },
  allowPositionals: true,
});
const databases = (['sqlite', 'postgres'] as const).filter(
  database => values.database?.includes(database) ?? true,
);
const unknown = positionals.find(name => !(name in groups));
if (unknown || databases.length === 0) {
  console.error(
    `lab: The groups are ${Object.keys(groups).join(', ')}, and the databases sqlite and postgres.`,
  );
  process.exit(2);
}

const machine = {
  cores: cpus().length,
  processor: cpus()[0].model,
  load: loadavg()[0],
};
const figures: (Figure & { database: Database })[] = [];
if (!values.json)
  console.log(
    `${machine.cores} × ${machine.processor}, load ${machine.load}\n\n${tableHead}`,
  );
for (const name of positionals.length > 0 ? positionals : Object.keys(groups)) {
  for (const database of databases) {
    for (const figure of await groups[name](database)) {
      figures.push({ ...figure, database });
      if (!values.json) console.log(tableRow(database, figure));
    }
  }
}
if (values.json) console.log(JSON.stringify({ machine, figures }, null, 2));
process.exit(figures.some(({ met }) => met === false) ? 1 : 0);
