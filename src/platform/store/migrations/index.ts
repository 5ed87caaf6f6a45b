// Migrations run forward only, in the order of their names. A released one never changes: add a later one instead.

import { first } from "./0001-first.ts";
import { writeHistory } from "./0002-write-history.ts";
import { access } from "./0003-access.ts";
import { health } from "./0004-health.ts";
import { drafts } from "./0005-drafts.ts";
import { shapes } from "./0006-shapes.ts";
import { writeContents } from "./0007-write-contents.ts";
import { openai } from "./0008-openai.ts";
import { signInDetails } from "./0009-sign-in-details.ts";
import { bodyCheck } from "./0010-body-check.ts";
import { documents } from "./0011-documents.ts";
import { largeBatches } from "./0012-large-batches.ts";
import { searchIndex } from "./0013-search-index.ts";
import { batches } from "./0014-batches.ts";
import { waitingRuns } from "./0015-waiting-runs.ts";
import { references } from "./0016-references.ts";
import { triggers } from "./0017-triggers.ts";
import { writeLineage } from "./0018-write-lineage.ts";
import { results } from "./0019-results.ts";
import { files } from "./0020-files.ts";
import { suggestions } from "./0021-suggestions.ts";
import type { Migration } from "./migration.ts";

export const migrations: Record<string, Migration> = {
  "0001-first": first,
  "0002-write-history": writeHistory,
  "0003-access": access,
  "0004-health": health,
  "0005-drafts": drafts,
  "0006-shapes": shapes,
  "0007-write-contents": writeContents,
  "0008-openai": openai,
  "0009-sign-in-details": signInDetails,
  "0010-body-check": bodyCheck,
  "0011-documents": documents,
  "0012-large-batches": largeBatches,
  "0013-search-index": searchIndex,
  "0014-batches": batches,
  "0015-waiting-runs": waitingRuns,
  "0016-references": references,
  "0018-write-lineage": writeLineage,
  "0017-triggers": triggers,
  "0019-results": results,
  "0020-files": files,
  "0021-suggestions": suggestions,
};
