// Decides which values of `Accept` are worth keeping. Many APIs take their version, or the answer's format, from it.
import { HEADER_VALUE, isJsonMediaType } from "./call.ts";

/** The Accept header of an operation whose description gives no response type. */
export const ACCEPT_ANYTHING = "application/json, */*;q=0.5";

const MEDIA_RANGE = /^\s*[\w.+*-]+\/[\w.+*-]+\s*(;[^{}<>$]*)?$/;
/** A parameter other than these two, such as `version=2`, selects what the system answers. */
const SELECTING_PARAMETER = /;\s*(?!(charset|q)\s*=)[\w.-]+\s*=/i;
/** What HTTP libraries send by themselves. `ACCEPT_ANYTHING` asks for the same. */
const USUAL_TYPE = /^\s*(\*\/\*|application\/(json|\*)|text\/(plain|javascript|json))\s*(;|$)/i;
const FROM_A_BROWSER = /^text\/html,\s*application\/xhtml\+xml/i;

/** Whether a media type names a version, as `application/vnd.books.v2+json` and `application/json; version=2` do. */
export const isVersioned = (type: string): boolean =>
  /[/.+-]v\d|\.\d+(\+|$)|\d{4}-\d\d|version\s*=|;\s*(v|ver|revision)\s*=/i.test(type);

/** Whether a media type is one that only this API uses, so that `ACCEPT_ANYTHING` may not get it. */
export const isOwnType = (type: string): boolean =>
  isVersioned(type) || SELECTING_PARAMETER.test(type) || /\/vnd\.[\w.-]+\+(json|xml)/i.test(type);

export const asksForJson = (accept: string): boolean => accept.split(/\s*,\s*/).some(isJsonMediaType);

/** Whether this is a valid Accept header, with no placeholder in it. */
export const isAccept = (value: unknown): value is string =>
  typeof value === "string" && HEADER_VALUE.test(value) && value.split(",").every((type) => MEDIA_RANGE.test(type));

/** Whether an Accept header asks for something that `ACCEPT_ANYTHING` would not get. */
export const isParticular = (accept: string): boolean =>
  !FROM_A_BROWSER.test(accept) &&
  accept.split(",").some((type) => !USUAL_TYPE.test(type) || SELECTING_PARAMETER.test(type));

/** Returns the parameters by which an authored operation keeps this Accept header: one, or none if it is a usual one. */
export const acceptParameters = (accept: unknown) =>
  isAccept(accept) && isParticular(accept)
    ? [{ name: "Accept", in: "header" as const, schema: { type: "string", const: accept } }]
    : [];
