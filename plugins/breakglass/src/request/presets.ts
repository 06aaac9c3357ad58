import { termsOf, type Terms } from '@tower/plugin-breakglass-common/internal';

/** A question that someone has in an incident, and the least that answers it. */
export interface Preset {
  id: string;
  question: string;
  gives: string;
  terms: Partial<Terms>;
}

export const presets: Preset[] = [
  {
    id: 'config',
    question: 'Read the config it got',
    gives: 'A copy of the pod, with its ConfigMaps and Secrets.',
    terms: { mode: 'copy', volumeAccess: true },
  },
  {
    id: 'connection',
    question: 'Diagnose a connection',
    gives: "The live pod's network, for curl, dig and psql.",
    terms: { mode: 'live', network: 'pod' },
  },
  {
    id: 'processes',
    question: 'See its processes',
    gives: "The live pod's processes and their environment.",
    terms: { mode: 'live', processAccess: true },
  },
  {
    id: 'crash',
    question: 'Find out why it crashes',
    gives: 'Its log, and a copy that stays up to run it by hand.',
    terms: { mode: 'copy', volumeAccess: true, processAccess: true },
  },
  {
    id: 'dump',
    question: 'Take a thread or heap dump',
    gives:
      'The live pod, with jattach and downloads. A heap dump pauses the app and uses its disk.',
    terms: {
      mode: 'live',
      processAccess: true,
      processControl: true,
      downloads: true,
    },
  },
];

export function applyPreset(
  id: string | undefined,
  { minutes }: Pick<Terms, 'minutes'>,
): Terms {
  return termsOf({
    ...presets.find(preset => preset.id === id)?.terms,
    minutes,
  });
}

/** The preset whose access these terms ask for, if any. */
export function presetOf(terms: Terms): Preset | undefined {
  const access = [
    'mode',
    'hold',
    'processAccess',
    'processControl',
    'volumeAccess',
    'network',
  ] as const;
  return presets.find(preset =>
    access.every(field => termsOf(preset.terms)[field] === terms[field]),
  );
}
