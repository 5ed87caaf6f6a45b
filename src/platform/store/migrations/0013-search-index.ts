// Adds the search index of knowledge bases. A server indexes the documents that are already stored.
import type { Migration } from "./migration.ts";

export const searchIndex: Migration = ({ neverReusedSerial, bytewiseText, storedInKeyOrder }) => [
  `create table search_segments (
    id ${neverReusedSerial}, connection_id text not null, document_id text, keep_until bigint not null, shelf bigint,
    size integer not null, passages integer not null, headings integer not null, text_terms integer not null,
    heading_terms integer not null, source_terms integer not null, source text not null)`,
  "create index search_segments_by_shelf on search_segments (connection_id, shelf, size)",
  "create index search_segments_by_document on search_segments (document_id, connection_id)",
  `create table search_passages (
    segment_id bigint not null, number integer not null, passage text not null, primary key (segment_id, number))`,
  `create table search_terms (
    shelf bigint not null, term ${bytewiseText} not null, segment_id bigint not null, postings text not null,
    primary key (shelf, term, segment_id)) ${storedInKeyOrder}`,
];
