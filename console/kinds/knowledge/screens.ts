import type { KindScreens } from "../screens.ts";
import { DocumentsTab } from "./documents-tab.tsx";
import { Passages } from "./passages.tsx";
import { Start } from "./start.tsx";

export const knowledgeScreens: KindScreens = {
  label: "Knowledge base",
  about: "Documents that you upload, for agents to search",
  address: null,
  credentialTypes: ["none"],
  Start,
  tabs: { documents: { label: "Documents", needs: "inspect", Tab: DocumentsTab } },
  outputs: { search: Passages },
  archiveErases: "documents",
  oneLineInputs: true,
};
