// What the plugins need in a portal's source, and where that goes in the files that create-app makes.

export interface Edit {
  at: RegExp;
  /** As `String.replace` takes it. */
  to: string;
  shown: string[];
}

/** The pattern's first group is the indent of the line that it finds. */
function before(at: RegExp, lines: string[], deeper = ''): Edit {
  const added = lines.map(line => `$1${deeper}${line}\n`).join('');
  return { at, to: `${added}$&`, shown: lines };
}

function after(at: RegExp, lines: string[]): Edit {
  return {
    at,
    to: `$&${lines.map(line => `$1${line}\n`).join('')}`,
    shown: lines,
  };
}

const importing = (what: string, from = '@tower/plugin-breakglass') =>
  before(/^()import /m, [`import ${what} from '${from}';`]);

export const backendEdits = [
  before(/^([ \t]*)(await |void )?backend\.start\(/m, [
    "backend.add(import('@tower/plugin-breakglass-backend'));",
  ]),
];

export const listingEdits = [
  importing('breakglass'),
  {
    at: /(createApp\(\{[^]*?\bfeatures: \[)(\s*)/,
    to: '$1$2breakglass, $2',
    shown: ['features: [breakglass, …]'],
  },
];

export const legacyEdits = {
  'App.tsx': [
    importing('{ BreakglassPage, BreakglassReturnNotice }'),
    before(
      /^([ \t]*)<\/FlatRoutes>/m,
      ['<Route path="/breakglass" element={<BreakglassPage />} />'],
      '  ',
    ),
    before(/^([ \t]*)<\/AppRouter>/m, ['<BreakglassReturnNotice />'], '  '),
  ],
  'components/Root/Root.tsx': [
    importing('BreakglassIcon', '@material-ui/icons/BugReport'),
    before(/^([ \t]*)\{\/\* End global nav \*\/\}/m, [
      '<SidebarItem icon={BreakglassIcon} to="breakglass" text="Break-glass" />',
    ]),
  ],
  'components/catalog/EntityPage.tsx': [
    importing('{ EntityDebugCard, EntityDebugContent }'),
    after(/<EntityHasSubcomponentsCard\b.*\n([ \t]*)<\/Grid>\n/, [
      '<Grid item md={6} xs={12}>',
      '  <EntityDebugCard />',
      '</Grid>',
    ]),
    // The card links to the tab, so each layout with the card needs it.
    after(/\{overviewContent\}\n([ \t]*)<\/EntityLayout\.Route>\n/g, [
      '<EntityLayout.Route path="/debug" title="Debug">',
      '  <EntityDebugContent />',
      '</EntityLayout.Route>',
    ]),
  ],
};
