import {
  readStatement,
  sha256Hex,
  type Statement,
} from '@tower/plugin-breakglass-common/internal';

/** What the portal asks a person to sign for. */
export interface Asked {
  statement: Statement;
  reason: string;
  popup: boolean;
}

/** The portal is not trusted, so whatever is shown is either in the statement or checked against it. */
export function readAsked(fragment: string): Asked {
  const fields = new URLSearchParams(fragment.slice(1));
  const statement = readStatement(fields.get('statement') ?? '');
  if (!statement)
    throw new Error(
      "This address holds no terms to sign for. Start from the session's page in the portal.",
    );
  const reason = fields.get('reason') ?? '';
  if (sha256Hex(reason) !== statement.terms.reason)
    throw new Error(
      'The reason that came with these terms is not the one that they name. Tell an admin.',
    );
  return { statement, reason, popup: fields.has('popup') };
}
