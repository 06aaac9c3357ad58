import { Button, Checkbox, TextField } from '@backstage/ui';
import { RiSearchLine } from '@remixicon/react';
import {
  entityRefSchema,
  searchQuerySchema,
} from '@tower/plugin-breakglass-common/internal';
import { useState, type FormEvent } from 'react';
import { useLocation, useNavigate } from 'react-router-dom';
import { z } from 'zod';
import { Aside, Panel } from '../display/layout';
import styles from './search.module.css';
import { SearchResults } from './SearchResults';

const askedSchema = z.object({
  q: z.string(),
  component: z.string(),
  commandsOnly: z.boolean(),
  /** The cursors that led to the page of results. */
  trail: z.array(z.string()).default([]),
});
const blank = { q: '', component: '', commandsOnly: false };

/** A query may be a secret. So it is kept in the history's state, where Back finds it, and not in the address. */
export function SearchPage() {
  const { state, key } = useLocation();
  const navigate = useNavigate();
  const asked = askedSchema.safeParse(state).data;
  const [draft, setDraft] = useState(asked ?? blank);

  function submit(event: FormEvent) {
    event.preventDefault();
    navigate('.', { state: { ...draft, trail: [] }, replace: true });
  }

  return (
    <Panel title="Search the recordings">
      <form role="search" className={styles.form} onSubmit={submit}>
        <TextField
          className={styles.words}
          label="Words"
          placeholder="A command, a path, a flag or a host"
          autoComplete="off"
          maxLength={200}
          value={draft.q}
          onChange={q => setDraft({ ...draft, q })}
          validate={q =>
            searchQuerySchema.shape.q.safeParse(q).success
              ? undefined
              : 'Give at least one letter or digit.'
          }
        />
        <TextField
          className={styles.component}
          label="Component"
          placeholder="Any"
          value={draft.component}
          onChange={name => setDraft({ ...draft, component: name.trim() })}
          validate={name =>
            !name || entityRefSchema.safeParse(name).success
              ? undefined
              : 'Give a name from the catalog.'
          }
        />
        <div className={styles.send}>
          <Checkbox
            isSelected={draft.commandsOnly}
            onChange={commandsOnly => setDraft({ ...draft, commandsOnly })}
          >
            Commands only
          </Checkbox>
          <Button type="submit" iconStart={<RiSearchLine />}>
            Search
          </Button>
        </div>
      </form>
      {asked && (
        <SearchResults
          key={key}
          {...asked}
          onTurn={trail =>
            navigate('.', { state: { ...asked, trail }, replace: true })
          }
        />
      )}
      <Aside>
        It finds lines that hold every word, from the word's start, in
        recordings that you may play. Of a sensitive session only the commands,
        destinations and programs' names are searched, and of a quarantined or
        expired one nothing. The index is the server's reading of the screen, so
        finding nothing proves nothing.
      </Aside>
    </Panel>
  );
}
